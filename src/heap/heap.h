// Records who allocates memory, and who holds it. On R's main thread.
#ifndef NPROF_HEAP_HEAP_H
#define NPROF_HEAP_HEAP_H

#include <stdbool.h>

// Redirects the program's allocations, which are then recorded while the gate is open. False if
// memory ran out.
bool heap_start(void);
// Frees the records, if this process started. The gate must be closed, and the ring drained.
void heap_stop(void);
// Undoes the redirections, also those that a forked child inherited. Takes the loader's lock.
void heap_restore_libraries(void);

#endif
