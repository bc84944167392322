// The cold path: whatever a sample does only the first time it meets something. It runs under one
// lock, with signals blocked, on a stack of its own. Safe in the handler.
#ifndef NPROF_RECORD_COLD_H
#define NPROF_RECORD_COLD_H

#include <stdbool.h>
#include <stdint.h>

// Runs work(argument), which must not block or call cold_run(). Interrupted code never holds the
// lock, but another thread may: after a short wait this gives up and returns false. errno is kept.
bool cold_run(void (*work)(void *), void *argument);

// How often cold_run() has given up, on any thread.
extern _Atomic uint64_t cold_refusals;

// For those who can wait longer than a handler. All zeros is a new one.
typedef struct {
  int64_t deadline_ns;
  uint64_t refusals;
} cold_patience;

// Whether to do work that uses the cold path: true at first, and then if anyone has been refused
// since the last call. After a second it is false, since a fork holds the lock while other
// libraries' fork handlers run, and one of them may be waiting for the caller.
bool cold_should_try(cold_patience *patience);

// Keeps other threads out across a fork, which must not catch libunwind holding its own mutex.
void cold_before_fork(void);
void cold_after_fork(void);

#endif
