// Tells DWARF's call frame instructions from their operands. Safe in the handler.
#include "unwind/signing.h"

#include "unwind/contents.h"

enum { NEGATE_RA_STATE_WITH_PC = 0x2c, NEGATE_RA_STATE = 0x2d, OPCODE_COUNT = 0x30, OFFSET = 2 };

// A digit is so many bytes, n a LEB128 number, and b such a number followed by that many bytes.
static const char operands[OPCODE_COUNT][3] = {
    [0x01] = "4",  [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",
    [0x07] = "n",  [0x08] = "n",  [0x09] = "nn", [0x0c] = "nn", [0x0d] = "n",  [0x0e] = "n",
    [0x0f] = "b",  [0x10] = "nb", [0x11] = "nn", [0x12] = "nn", [0x13] = "n",  [0x14] = "nn",
    [0x15] = "nn", [0x16] = "nb", [0x2e] = "n",  [0x2f] = "nn"};

static size_t instruction_bytes(arch_code code) {
  unsigned opcode = code.at[0];
  const char *kind = opcode < OPCODE_COUNT ? operands[opcode] : opcode >> 6 == OFFSET ? "n" : "";
  size_t bytes = 1;
  for (; *kind; kind++) {
    uint32_t number = 0;
    bool more = *kind == 'n' || *kind == 'b';
    if (!more)
      bytes += *kind - '0';
    for (unsigned shift = 0; more && bytes < code.after; shift += 7, bytes++) {
      number |= (code.at[bytes] & 0x7fU) << shift % 32;
      more = code.at[bytes] & 0x80;
    }
    bytes += *kind == 'b' ? number : 0;
  }
  return bytes;
}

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
    at += instruction_bytes(code);
  }
  return word;
}
