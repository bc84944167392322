// The sources of a thread's signals. None holds a file descriptor, and neither a forked child nor a
// new program inherits any. Safe in the handler.
#ifndef NPROF_SAMPLER_TIMERS_H
#define NPROF_SAMPLER_TIMERS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

// The thread's CPU clock, checked at the kernel's ticks. Returns the timer, or -1.
int timers_start_tick(int tid, int signal, int64_t interval_ns);
void timers_stop_tick(int timer);

// A perf event, kept open by its mapping. All zeros is none.
typedef struct {
  void *mapping;
  size_t bytes;
  int signal_fd; // the si_fd of its signals
} timers_event;

// Fires after each interval that the thread runs in user mode, so it never interrupts a system
// call. Returns 0, or the errno with which the kernel refused.
int timers_start_fine(timers_event *event, int tid, int signal, int64_t interval_ns);
// Signals the thread, from Linux 6.10 on, each time that it creates another. Its signal_fd differs
// from `other_fd`.
void timers_watch_births(timers_event *event, int tid, int signal, int other_fd);
// The next thread that was created, or 0.
int timers_next_birth(timers_event *event);
void timers_stop_event(timers_event *event);

#endif
