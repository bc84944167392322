// Whether another thread's stack can take a signal. The kernel pushes several kilobytes for one,
// and kills the process if they do not fit.
#ifndef NPROF_SAMPLER_STACK_ROOM_H
#define NPROF_SAMPLER_STACK_ROOM_H

#include <stdbool.h>

// Learns how glibc lays threads out, from the calling one, which must just have started and must
// outlive the questions. For the collector.
void stack_room_learn(int own_tid);
// True also if it cannot tell. Safe in the handler.
bool stack_room_suffices(int tid);

#endif
