// slots.h and the stand-ins of loads.h, for x86-64.
#include "arch/slots.h"

#include <elf.h>
#include <string.h>

const uint32_t slots_call_type = R_X86_64_JUMP_SLOT, slots_address_type = R_X86_64_GLOB_DAT;
const uint16_t slots_jump_to_self = 0xfeeb;

enum { OPCODE_BYTES = 2 };

static uint32_t distance_from(const unsigned char *at, uintptr_t slot) {
  return (uint32_t)(slot - (uintptr_t)at - sizeof(uint32_t));
}

// The third byte of the distance stays the same for 64 KB of code, so memchr can do the searching.
static const unsigned char *find_distance(slots_search *s) {
  if (s->next < s->start + OPCODE_BYTES)
    s->next = s->start + OPCODE_BYTES;
  while (s->next + sizeof(uint32_t) <= s->end) {
    uint32_t wanted = distance_from(s->next, s->slot), found = 0;
    size_t run = (wanted & 0xffff) + 1, left = s->end - s->next - (sizeof wanted - 1);
    run = run < left ? run : left;
    const unsigned char *third = memchr(s->next + 2, (unsigned char)(wanted >> 16), run);
    s->next = third ? third - 1 : s->next + run;
    if (!third)
      continue;
    memcpy(&found, third - 2, sizeof found);
    if (found == distance_from(third - 2, s->slot))
      return third - 2;
  }
  return NULL;
}

static bool ends_call_opcode(const unsigned char *at) {
  enum { INDIRECT = 0xff, CALL = 0x15, JUMP = 0x25 };
  return at[-2] == INDIRECT && (at[-1] == CALL || at[-1] == JUMP);
}

bool slots_next_use(slots_search *search, slots_use *use) {
  enum { MODE_BITS = 0xc7, RIP_RELATIVE = 0x05 };
  for (const unsigned char *at = NULL; (at = find_distance(search));) {
    if ((at[-1] & MODE_BITS) != RIP_RELATIVE)
      continue;
    use->is_call = ends_call_opcode(at);
    use->distance_at = (uintptr_t)at;
    return true;
  }
  return false;
}

bool slots_same_code(const unsigned char *file, size_t offset, const void *loaded, size_t bytes) {
  if (memcmp(file + offset, loaded, bytes) == 0)
    return true;
  for (size_t at = offset; at < offset + bytes; at++) {
    bool same = file[at] == ((const unsigned char *)loaded)[at - offset];
    for (size_t back = 0; !same && back < sizeof(uint32_t) && back + OPCODE_BYTES <= at; back++)
      same = ends_call_opcode(file + at - back);
    if (!same)
      return false;
  }
  return true;
}

#define STAND_IN(name)                                                                             \
  __asm__(".pushsection .text\n"                                                                   \
          ".globl loads_" name "\n.hidden loads_" name "\n.type loads_" name ", @function\n"       \
          "loads_" name ":\n.cfi_startproc\n"                                                      \
          "endbr64\n"                                                                              \
          "sub $24, %rsp\n.cfi_def_cfa_offset 32\n"                                                \
          "mov %rdi, (%rsp)\nmov %rsi, 8(%rsp)\nmov 24(%rsp), %rsi\n"                              \
          "call loads_route_" name "@PLT\n"                                                        \
          "mov (%rsp), %rdi\nmov 8(%rsp), %rsi\n"                                                  \
          "add $24, %rsp\n.cfi_def_cfa_offset 8\n"                                                 \
          "jmp *%rax\n"                                                                            \
          ".cfi_endproc\n.size loads_" name ", . - loads_" name "\n.popsection")

STAND_IN("dlopen");
STAND_IN("dlsym");
