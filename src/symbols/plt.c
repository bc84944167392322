// Which function a stub in the procedure linkage table jumps to. Runs on R's main thread, under
// the guard.
#include "symbols/plt.h"

#include <string.h>

enum { STUB_BYTES = 16, SHORT_STUB_BYTES = 8, JUMP_BYTES = 6, BND_PREFIX = 0xf2 };
static const unsigned char endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, jump_indirect[] = {0xff, 0x25};

// The address of the pointer that the stub jumps through, or 0.
static uint64_t find_slot(const binary *file, const char *section_name, uint64_t address) {
  const Elf64_Shdr *section = binary_section(file, section_name);
  if (!section || address - section->sh_addr >= section->sh_size)
    return 0;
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
  if (((const Elf64_Ehdr *)file->start)->e_machine != EM_X86_64)
    return NULL;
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
