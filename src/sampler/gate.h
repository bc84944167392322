// Keeps the recording alive for as long as any thread is writing to it. Safe in the handler.
#ifndef NPROF_SAMPLER_GATE_H
#define NPROF_SAMPLER_GATE_H

#include <stdatomic.h>
#include <stdbool.h>

// The count of threads inside, times two, plus one while it is open.
extern _Atomic unsigned gate_state;

static inline void gate_leave(void) {
  gate_state -= 2;
}

// If true, the recording may be used until gate_leave().
static inline bool gate_enter(void) {
  if (atomic_fetch_add(&gate_state, 2) & 1)
    return true;
  gate_leave();
  return false;
}

static inline bool gate_is_open(void) {
  return gate_state & 1;
}

void gate_open(void);
// Returns once everyone has left.
void gate_close(void);

#endif
