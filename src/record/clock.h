// Clocks, in nanoseconds. Safe in the handler.
#ifndef NPROF_RECORD_CLOCK_H
#define NPROF_RECORD_CLOCK_H

#include <stdint.h>
#include <time.h>

#define CLOCK_US INT64_C(1000)
#define CLOCK_MS INT64_C(1000000)
#define CLOCK_S INT64_C(1000000000)

// The kernel's three CPU clocks of a thread. The first two advance in ticks.
typedef enum { CLOCK_USER_AND_SYSTEM_TICKS, CLOCK_USER_TICKS, CLOCK_EXACT_CPU } clock_cpu_kind;

// -1 if the clock's thread has ended.
static inline int64_t clock_read_ns(clockid_t clock) {
  struct timespec now;
  return clock_gettime(clock, &now) ? -1 : now.tv_sec * CLOCK_S + now.tv_nsec;
}

static inline int64_t clock_now_ns(void) {
  return clock_read_ns(CLOCK_MONOTONIC);
}

// The kernel's encoding, as pthread_getcpuclockid() makes it. Thread 0 is the caller.
static inline clockid_t clock_of_thread(int tid, clock_cpu_kind kind) {
  enum { PER_THREAD = 4 };
  return (clockid_t)(~(unsigned)tid << 3 | PER_THREAD | kind);
}

static inline int64_t clock_cpu_ns(int tid) {
  return clock_read_ns(clock_of_thread(tid, CLOCK_EXACT_CPU));
}

static inline struct timespec clock_timespec(int64_t ns) {
  return (struct timespec){ns / CLOCK_S, ns % CLOCK_S};
}

#endif
