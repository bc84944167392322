// A 64-bit ELF file in memory, and bounded reads of it. Runs on R's main thread, under the guard.
#ifndef NPROF_SYMBOLS_BINARY_H
#define NPROF_SYMBOLS_BINARY_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

// All zeros is no file.
typedef struct {
  char *start; // a private, writable mapping
  size_t bytes;
  uint64_t bias; // see symbols_file
  Elf *elf;
} binary;

// Reads the headers of the mapping. False if it is not ELF of this machine's kind.
bool binary_begin(binary *file);
void binary_close(binary *file);

// The bytes at a file offset, or NULL if they are not all there or not aligned.
const void *binary_at(const binary *file, uint64_t offset, uint64_t bytes, size_t alignment);
// The same, at the address where they load.
const void *binary_loaded_at(const binary *file, uint64_t address, uint64_t bytes,
                             size_t alignment);
// The value of a tag in the dynamic section, or 0.
uint64_t binary_dynamic(const binary *file, int64_t tag);
// The same for a tag that holds an address, as it was before loading.
uint64_t binary_dynamic_address(const binary *file, int64_t tag);
// The header of a section that has contents, or NULL.
Elf64_Shdr *binary_section(const binary *file, const char *name);

#endif
