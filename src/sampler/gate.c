// Opens and closes the gate. Runs on R's main thread, or on a worker's collector.
#include "sampler/gate.h"

#include <sched.h>

_Atomic unsigned gate_state;

void gate_open(void) {
  gate_state |= 1;
}

void gate_close(void) {
  gate_state &= ~1U;
  while (gate_state)
    sched_yield();
}
