// Which function a stub in the procedure linkage table jumps to. Runs on R's main thread, under
// the guard.
#ifndef NPROF_SYMBOLS_PLT_H
#define NPROF_SYMBOLS_PLT_H

#include "symbols/symtab.h"

// The symbol's name, or NULL if `address` is not in a stub that provably jumps to one.
const char *plt_target(const binary *file, const symtab *dynamic, uint64_t address);

#endif
