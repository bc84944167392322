// Hides from libunwind the marks that say where return addresses are signed. Version 1.6 rejects
// them, and they are not needed: every return address is stripped. Safe in the handler.
#ifndef NPROF_UNWIND_SIGNING_H
#define NPROF_UNWIND_SIGNING_H

#include "record/rows.h"

// What is left of one function's unwind instructions.
typedef struct {
  uintptr_t next, end;
} signing_program;

// The word read from `address`, with each such mark turned into an instruction that does nothing.
uint64_t signing_hide(const module_row *module, signing_program *program, uintptr_t address,
                      uint64_t word);

#endif
