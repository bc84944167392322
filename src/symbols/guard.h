// Turns a fault while reading a file into a failed call. Runs on R's main thread.
//
// libdw exits when memory runs out, asserts on some input and leaves some allocations unchecked,
// and any read of a mapped file faults once the file is cut short. None of that may end R.
#ifndef NPROF_SYMBOLS_GUARD_H
#define NPROF_SYMBOLS_GUARD_H

#include <stdbool.h>

// Calls work(data). False if it was abandoned, which leaves what it was changing half done.
bool guard_run(void (*work)(void *), void *data);
// Abandons the work in progress.
__attribute__((noreturn)) void guard_abandon(void);

// The result of an allocation, if it succeeded.
static inline void *guard_need(void *allocated) {
  if (!allocated)
    guard_abandon();
  return allocated;
}

#endif
