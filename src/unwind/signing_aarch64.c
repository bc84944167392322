// Blanks the marks, but no operand that looks like one. Safe in the handler.
#include "unwind/signing.h"

#include "unwind/cfi_check.h"
#include "unwind/contents.h"

enum { NEGATE_RA_STATE_WITH_PC = 0x2c, NEGATE_RA_STATE = 0x2d };

uint64_t signing_hide(const module_row *module, signing_program *program, uintptr_t address,
                      uint64_t word) {
  for (uintptr_t at = program->next; at < address + sizeof word && at < program->end;) {
    arch_code code = contents_at(module, at, 0);
    if (!code.at)
      break;
    if (at >= address && (*code.at == NEGATE_RA_STATE || *code.at == NEGATE_RA_STATE_WITH_PC))
      word &= ~(UINT64_C(0xff) << 8 * (at - address));
    if (at <= address)
      program->next = at;
    at += cfi_check_instruction_bytes(code);
  }
  return word;
}
