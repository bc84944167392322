// Records who allocates memory, and who holds it. On R's main thread.
#ifndef NPROF_HEAP_HEAP_H
#define NPROF_HEAP_HEAP_H

#include <stdbool.h>

// Redirects the program's allocations, which are then recorded while the gate is open. False if
// memory ran out.
bool heap_start(void);
// Puts everything back, if this process started. The gate must be closed, and the ring drained.
void heap_stop(void);

#endif
