// The thread that empties the ring, finds new threads and watches the main thread wait.
#ifndef NPROF_SAMPLER_COLLECTOR_H
#define NPROF_SAMPLER_COLLECTOR_H

#include <stdbool.h>

// All on R's main thread.
// Creates the thread, idle, and returns its id; 0 if it could not. It calls `ended` each time that
// it wakes, and stops working once that is true.
int collector_create(bool (*ended)(void));
// Sets it to work. CPU time is counted from here.
void collector_begin(void);
// Brings the run's elapsed and CPU time up to date.
void collector_count_time(void);
// Ends the thread, if there is one.
void collector_stop(void);
// Empties the ring, and returns how many samples it held. The thread must have ended.
unsigned collector_drain(void);

#endif
