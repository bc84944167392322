// Finds an address in a library as the loader lists it. Safe wherever that list is held.
#ifndef NPROF_RECORD_SEGMENT_H
#define NPROF_RECORD_SEGMENT_H

#include <link.h>
#include <stddef.h>
#include <stdint.h>

// The library's segment of this type that holds all of these bytes, or NULL.
static inline const Elf64_Phdr *segment_holding(const struct dl_phdr_info *library, uint32_t type,
                                                uintptr_t address, size_t bytes) {
  for (const Elf64_Phdr *s = library->dlpi_phdr; s < library->dlpi_phdr + library->dlpi_phnum;
       s++) {
    uintptr_t offset = address - library->dlpi_addr - s->p_vaddr;
    if (s->p_type == type && offset < s->p_memsz && bytes <= s->p_memsz - offset)
      return s;
  }
  return NULL;
}

#endif
