// A 64-bit ELF file in memory, and bounded reads of it. Runs on R's main thread, under the guard.
#include "symbols/binary.h"

#include <string.h>
#include <sys/mman.h>

bool binary_begin(binary *file) {
  const Elf64_Ehdr *header = binary_at(file, 0, sizeof *header, 1);
  if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
    return false;
  elf_version(EV_CURRENT);
  file->elf = elf_memory(file->start, file->bytes);
  return file->elf != NULL;
}

void binary_close(binary *file) {
  elf_end(file->elf);
  if (file->start)
    munmap(file->start, file->bytes);
  *file = (binary){0};
}

const void *binary_at(const binary *file, uint64_t offset, uint64_t bytes, size_t alignment) {
  bool inside = file->start && offset <= file->bytes && bytes <= file->bytes - offset;
  return inside && offset % alignment == 0 ? file->start + offset : NULL;
}

static const Elf64_Phdr *segments(const binary *file, size_t *count) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)file->start;
  const Elf64_Phdr *first = binary_at(file, header->e_phoff, header->e_phnum * sizeof *first, 8);
  *count = first ? header->e_phnum : 0;
  return first;
}

const void *binary_loaded_at(const binary *file, uint64_t address, uint64_t bytes,
                             size_t alignment) {
  size_t count;
  for (const Elf64_Phdr *segment = segments(file, &count); count > 0; segment++, count--) {
    uint64_t into = address - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && into < segment->p_filesz && bytes <= segment->p_filesz - into)
      return binary_at(file, segment->p_offset + into, bytes, alignment);
  }
  return NULL;
}

uint64_t binary_dynamic(const binary *file, int64_t tag) {
  size_t count;
  for (const Elf64_Phdr *segment = segments(file, &count); count > 0; segment++, count--) {
    if (segment->p_type != PT_DYNAMIC)
      continue;
    const Elf64_Dyn *entries = binary_at(file, segment->p_offset, segment->p_filesz, 8);
    size_t entry_count = entries ? segment->p_filesz / sizeof *entries : 0;
    for (size_t i = 0; i < entry_count && entries[i].d_tag != DT_NULL; i++)
      if (entries[i].d_tag == tag)
        return entries[i].d_un.d_val;
    break;
  }
  return 0;
}

uint64_t binary_dynamic_address(const binary *file, int64_t tag) {
  // glibc relocates these in place, except in the vdso; musl never does.
  uint64_t address = binary_dynamic(file, tag);
  return address >= file->bias ? address - file->bias : address;
}

Elf64_Shdr *binary_section(const binary *file, const char *name) {
  size_t names;
  if (!file->elf || ((const Elf64_Ehdr *)file->start)->e_shoff % 8 != 0 ||
      elf_getshdrstrndx(file->elf, &names) != 0)
    return NULL;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
    Elf64_Shdr *header = elf64_getshdr(section);
    const char *found = header ? elf_strptr(file->elf, names, header->sh_name) : NULL;
    if (found && header->sh_type != SHT_NOBITS && strcmp(found, name) == 0)
      return header;
  }
  return NULL;
}
