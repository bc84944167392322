// Which function a stub in the procedure linkage table jumps to. Runs on R's main thread, under
// the guard.
#include "symbols/plt.h"

#include <string.h>

enum { STUB_BYTES = 16, SHORT_STUB_BYTES = 8, JUMP_BYTES = 6, BND_PREFIX = 0xf2 };
static const unsigned char endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, jump_indirect[] = {0xff, 0x25};

static uint64_t find_x86_64_slot(const binary *file, const Elf64_Shdr *section, uint64_t address) {
  size_t bytes = section->sh_entsize == SHORT_STUB_BYTES ? SHORT_STUB_BYTES : STUB_BYTES;
  uint64_t start = address - (address - section->sh_addr) % bytes;
  const unsigned char *code = binary_loaded_at(file, start, bytes, 1);
  if (!code)
    return 0;
  size_t at = memcmp(code, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
  at += code[at] == BND_PREFIX;
  if (at + JUMP_BYTES > bytes || memcmp(code + at, jump_indirect, sizeof jump_indirect) != 0)
    return 0;
  int32_t displacement;
  memcpy(&displacement, code + at + sizeof jump_indirect, sizeof displacement);
  return start + at + JUMP_BYTES + (uint64_t)(int64_t)displacement;
}

// A stub is `adrp x16, page; ldr x17, [x16, #n]; add x16, x16, #n; br x17`. With branch protection
// it has up to two more instructions, of which the first may be a landing pad.
static uint64_t find_aarch64_slot(const binary *file, uint64_t address) {
  enum { MAX_BEFORE = 5 };
  const uint32_t landing_pad = 0xd503245f;
  uint64_t at = address & ~UINT64_C(3);
  for (int before = 0; before <= MAX_BEFORE; before++, at -= 4) {
    const uint32_t *code = binary_loaded_at(file, at, 3 * sizeof *code, sizeof *code);
    size_t pad = code && code[0] == landing_pad;
    if (!code || (code[pad] & 0x9f00001f) != 0x90000010 ||
        (code[pad + 1] & 0xffc003ff) != 0xf9400211)
      continue;
    uint64_t pages = (code[pad] >> 5 & 0x7ffff) << 2 | (code[pad] >> 29 & 3), sign = 1 << 20;
    return ((((at + 4 * pad) >> 12) + (pages ^ sign) - sign) << 12) +
           (uint64_t)(code[pad + 1] >> 10 & 0xfff) * 8;
  }
  return 0;
}

// The address of the pointer that the stub jumps through, or 0.
static uint64_t find_slot(const binary *file, const char *section_name, uint64_t address) {
  const Elf64_Shdr *section = binary_section(file, section_name);
  if (!section || address - section->sh_addr >= section->sh_size)
    return 0;
  switch (((const Elf64_Ehdr *)file->start)->e_machine) {
  case EM_X86_64:
    return find_x86_64_slot(file, section, address);
  case EM_AARCH64:
    return find_aarch64_slot(file, address);
  default:
    return 0;
  }
}

// The index of the symbol that the loader puts in the slot, or 0.
static size_t find_symbol(const binary *file, int64_t table_tag, int64_t size_tag, uint64_t slot) {
  uint64_t bytes = binary_dynamic(file, size_tag);
  const Elf64_Rela *entries =
      binary_loaded_at(file, binary_dynamic_address(file, table_tag), bytes, 8);
  for (size_t i = 0; entries && i < bytes / sizeof *entries; i++)
    if (entries[i].r_offset == slot)
      return ELF64_R_SYM(entries[i].r_info);
  return 0;
}

const char *plt_target(const binary *file, const symtab *dynamic, uint64_t address) {
  static const char *const sections[] = {".plt", ".plt.sec", ".plt.got"};
  uint64_t slot = 0;
  for (size_t i = 0; !slot && i < sizeof sections / sizeof *sections; i++)
    slot = find_slot(file, sections[i], address);
  if (!slot)
    return NULL;
  size_t index = find_symbol(file, DT_JMPREL, DT_PLTRELSZ, slot);
  const char *name =
      symtab_name(dynamic, index ? index : find_symbol(file, DT_RELA, DT_RELASZ, slot));
  return *name ? name : NULL;
}
