// Frames from DWARF. Runs on R's main thread, under the guard.
#ifndef NPROF_SYMBOLS_DEBUG_INFO_H
#define NPROF_SYMBOLS_DEBUG_INFO_H

#include "symbols/names.h"
#include "symbols/scopes.h"

typedef struct {
  scopes index;
  names *store;
} debug_info;

// As symbols_resolve(), but 0 if no unit holds the address, and the outermost name may be missing
// where a symbol table has it. Updates `quality`.
size_t debug_info_resolve(debug_info *debug, uint64_t address,
                          symbols_frame frames[SYMBOLS_MAX_FRAMES], symbols_quality *quality);

#endif
