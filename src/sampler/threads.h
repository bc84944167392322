// The threads being sampled, and their timers.
#ifndef NPROF_SAMPLER_THREADS_H
#define NPROF_SAMPLER_THREADS_H

#include "record/recording.h"
#include "sampler/capture.h"
#include "sampler/timers.h"

enum { THREADS_MAX_LIVE = 4096 };

// A thread's three clocks.
typedef struct {
  int64_t cpu_ns, user_ns, system_ns;
} threads_clocks;

typedef struct {
  int tid; // 0 while the slot is free
  uint32_t row;
  int tick_timer;
  timers_event fine_timer;
  int64_t start_cpu_ns, start_ticked_ns;
  uint64_t last_scan;
  // From here on, the thread's own handler's.
  bool ready;
  threads_clocks last_tick;
  int64_t last_sample_ns, debt_ns, owed_ns[2];
  capture stack;
} thread;

bool threads_create(void);
// Arms the calling thread, which is R's, and all that exist. False if it could not arm the first.
bool threads_start(int signal, bool allow_fine, int collector_tid);
// Reads each thread's clock for the last time. The collector must have stopped.
void threads_finish(void);
// Removes the timers. The slots stay, for handlers that are still running.
void threads_disarm(void);
void threads_destroy(void);

// Arms new threads and frees the slots of those that have ended; true if there were new ones. For
// the collector.
bool threads_scan(void);
// Moves every timer to another signal, or with 0 removes them. For the collector.
void threads_rearm(int signal);

// These are safe in the handler.
// Whether this signal says that the main thread has created another.
bool threads_signals_birth(const thread *t, const siginfo_t *info);
// Arms the next such thread and returns its row, or 0 if there are no more.
uint32_t threads_add_newborn(void);
thread *threads_find(int tid);
// The same, after arming the thread if it is new.
thread *threads_adopt(int tid);
threads_clocks threads_read_clocks(int tid);

static inline thread_row *threads_row(const thread *t) {
  return TABLE_ROW(recorded.threads, thread_row, t->row);
}

#endif
