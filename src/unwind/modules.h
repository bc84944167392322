// The loaded libraries, each as it was when first seen. Safe in the handler.
#ifndef NPROF_UNWIND_MODULES_H
#define NPROF_UNWIND_MODULES_H

#include "record/recording.h"

// Forgets what an earlier recording knew. R is the module that holds `address_in_r`.
void modules_start(uintptr_t address_in_r);
// Catches up with the loader, which usually takes one comparison. Returns a number that changes
// whenever an address may have changed its meaning; 0 if the cold path was busy.
uint64_t modules_refresh(void);
// The live module at an address, or 0. Only inside cold_run().
uint32_t modules_find(uintptr_t address);

static inline module_row *modules_row(uint32_t id) {
  return TABLE_ROW(recorded.modules, module_row, id);
}

#endif
