// What /proc says of this process's threads. For the collector, and for R's main thread at a start.
#ifndef NPROF_SAMPLER_PROC_H
#define NPROF_SAMPLER_PROC_H

#include "arch/arch.h"

// False if the threads cannot be listed.
bool proc_visit_threads(void (*visit)(int tid));
// How long the thread has been ready to run with no processor free, or 0 if that is not known.
int64_t proc_queued_ns(int tid);

// When the thread was created, rounded down, on CLOCK_MONOTONIC; 0 if that is not known.
enum { PROC_BIRTH_PRECISION_NS = 10000000 };
int64_t proc_thread_birth_ns(int tid);

typedef enum { PROC_UNKNOWN, PROC_RUNNING, PROC_BLOCKED, PROC_BLOCKED_ON_THREAD } proc_state;

// For a blocked thread this gives the pc and the stack pointer, and disturbs nothing.
proc_state proc_thread_state(int tid, arch_registers *registers);

#endif
