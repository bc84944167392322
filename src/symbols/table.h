// ELF symbol tables. Runs on R's main thread, under the guard.
#ifndef NPROF_SYMBOLS_TABLE_H
#define NPROF_SYMBOLS_TABLE_H

#include "base/vec.h"
#include "symbols/image.h"

// All zeros is an empty table.
typedef struct {
  const Elf64_Sym *symbols;
  const char *strings;
  size_t count, string_bytes;
  vec ranges; // of functions, filled on first use
  bool indexed;
} table;

// .symtab. False if there is none.
bool table_open_full(table *symbols, const image *file);
// .dynsym, found as the loader finds it, so that it needs no section headers.
void table_open_dynamic(table *symbols, const image *file);
void table_close(table *symbols);

// The name of a symbol, or "".
const char *table_name(const table *symbols, size_t index);
// The name of the function that holds `address`, or NULL. One with no size holds it only if it
// stands at `function_start`.
const char *table_find(table *symbols, uint64_t address, uint64_t function_start);
// Whether the table defines or imports `name`, which has `length` characters.
bool table_has(const table *symbols, const char *name, size_t length);
// Whether the table lists the files that were compiled, and none of them is Fortran.
bool table_rules_out_fortran(const table *symbols);

#endif
