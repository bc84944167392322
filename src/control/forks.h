// Tells R's forked workers from other forks, and sees them end. On R's main thread.
#ifndef NPROF_CONTROL_FORKS_H
#define NPROF_CONTROL_FORKS_H

#include <stdbool.h>

// Before any fork.
void forks_init(void);
// In a new child. False unless the parallel package forked it, in which case it will run R code
// and never exec. `at_exit` is then called if it ends normally.
bool forks_watch_exit(void (*at_exit)(void));
void forks_unwatch_exit(void);

#endif
