// Turns a module's unwind data into a rule. The only caller of libunwind.
#ifndef NPROF_UNWIND_CFI_H
#define NPROF_UNWIND_CFI_H

#include "record/rows.h"

// Sets libunwind up. Call once, on an ordinary thread.
bool cfi_init(void);
// Fills in the rule and the function's start for the instruction at `address`. False if the module
// has no unwind data for it. Safe in the handler, inside cold_run().
bool cfi_describe(const module_row *module, uintptr_t address, place_row *place);

#endif
