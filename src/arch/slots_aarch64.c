// slots.h and the stand-ins of loads.h, for aarch64.
#include "arch/slots.h"

#include <elf.h>
#include <string.h>

const uint32_t slots_call_type = R_AARCH64_JUMP_SLOT, slots_address_type = R_AARCH64_GLOB_DAT;
const uint16_t slots_jump_to_self = 0; // no call has a distance

// How far the compiler may move the instructions of one use apart.
enum { MAX_BEFORE = 1024, MAX_AFTER = 32, PAGE_BITS = 12, REGISTER = 31, VENEER_REGISTER = 16 };

// Whether an adrp before `load` gives its base register the slot's page.
static bool follows_adrp(const slots_search *s, const uint32_t *load) {
  for (const uint32_t *at = load; at-- > (const uint32_t *)s->start && load - at <= MAX_BEFORE;) {
    if ((*at & 0x9f00001f) != (0x90000000 | (*load >> 5 & REGISTER)))
      continue;
    uint32_t pages = (*at >> 5 & 0x7ffff) << 2 | (*at >> 29 & 3);
    return (((s->slot >> PAGE_BITS) - ((uintptr_t)at >> PAGE_BITS)) & 0x1fffff) == pages;
  }
  return false;
}

// Whether the first branch after `load` goes to the address that it loaded.
static bool leads_to_call(const slots_search *s, const uint32_t *load) {
  uint32_t loaded = *load & REGISTER;
  for (const uint32_t *at = load + 1; at < (const uint32_t *)s->end && at - load <= MAX_AFTER;
       at++) {
    if (*at == (0xaa0003e0 | loaded << 16 | VENEER_REGISTER)) // mov
      loaded = VENEER_REGISTER;
    else if ((*at & 0x1c000000) == 0x14000000 && *at >> 24 != 0xd5) // a branch, and not a hint
      return (*at & 0xffdfffff) == (0xd61f0000 | loaded << 5);      // br or blr
  }
  return false;
}

bool slots_next_use(slots_search *search, slots_use *use) {
  uint32_t ldr = 0xf9400000 | (uint32_t)(search->slot % (1 << PAGE_BITS) / 8) << 10;
  for (const uint32_t *at = (const uint32_t *)search->next; at < (const uint32_t *)search->end;
       at++)
    if ((*at & 0xfffffc00) == ldr && follows_adrp(search, at)) {
      search->next = (const unsigned char *)(at + 1);
      *use = (slots_use){leads_to_call(search, at), 0};
      return true;
    }
  return false;
}

bool slots_same_code(const unsigned char *file, size_t offset, const void *loaded, size_t bytes) {
  return memcmp(file + offset, loaded, bytes) == 0;
}

#define STAND_IN(name)                                                                             \
  __asm__(".pushsection .text\n.balign 4\n"                                                        \
          ".globl loads_" name "\n.hidden loads_" name "\n.type loads_" name ", %function\n"       \
          "loads_" name ":\n.cfi_startproc\n"                                                      \
          "hint 34\n" /* bti c */                                                                  \
          "stp x29, x30, [sp, -32]!\n"                                                             \
          ".cfi_def_cfa_offset 32\n.cfi_offset 29, -32\n.cfi_offset 30, -24\n"                     \
          "stp x0, x1, [sp, 16]\nmov x1, x30\n"                                                    \
          "bl loads_route_" name "\n"                                                              \
          "mov x16, x0\nldp x0, x1, [sp, 16]\n"                                                    \
          "ldp x29, x30, [sp], 32\n.cfi_def_cfa_offset 0\n.cfi_restore 29\n.cfi_restore 30\n"      \
          "br x16\n"                                                                               \
          ".cfi_endproc\n.size loads_" name ", . - loads_" name "\n.popsection")

STAND_IN("dlopen");
STAND_IN("dlsym");
