// Records an allocation or its end. Any thread may call these at any time, in a forked child and
// after the stop too. They keep errno.
#ifndef NPROF_HEAP_WATCH_H
#define NPROF_HEAP_WATCH_H

#include "arch/arch.h"

// On R's main thread, with the gate closed.
void watch_start(void);
void watch_stop(void);
// False in a forked child, from its first instruction.
bool watch_is_on(void);

// For a block that draw_skips() did not pass over.
void watch_allocation(uintptr_t address, size_t bytes, arch_registers caller);
// See blocks_remove().
void watch_free(uintptr_t address, uint64_t serial);

#endif
