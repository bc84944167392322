// Looks over a function's unwind program before libunwind runs it. Safe in the handler.
#ifndef NPROF_UNWIND_CFI_CHECK_H
#define NPROF_UNWIND_CFI_CHECK_H

#include "arch/arch.h"
#include "record/rows.h"

// The start of libunwind's dwarf_cie_info, which is in no installed header.
typedef struct {
  uintptr_t common_start, common_end, own_start, own_end;
  uintptr_t code_alignment, data_alignment, return_column;
} cfi_program;

// False if running it might crash or never end.
bool cfi_check(const module_row *module, const cfi_program *program);
// The length of the instruction at `code`; all that is left, if it is not allowed.
size_t cfi_check_instruction_bytes(arch_code code);

#endif
