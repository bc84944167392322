// The cold path: whatever a sample does only the first time it meets something. It runs under one
// lock, with signals blocked, on a stack of its own. Safe in the handler.
#ifndef NPROF_RECORD_COLD_H
#define NPROF_RECORD_COLD_H

#include <stdbool.h>

// Runs work(argument), which must not block or call cold_run(). Interrupted code never holds the
// lock, but another thread may: after a short wait this gives up and returns false. errno is kept.
bool cold_run(void (*work)(void *), void *argument);

// Keeps other threads out across a fork, which must not catch libunwind holding its own mutex.
void cold_before_fork(void);
void cold_after_fork(void);

#endif
