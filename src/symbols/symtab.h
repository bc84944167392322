// ELF symbol tables. Runs on R's main thread, under the guard.
#ifndef NPROF_SYMBOLS_SYMTAB_H
#define NPROF_SYMBOLS_SYMTAB_H

#include "base/vec.h"
#include "symbols/binary.h"

// All zeros is an empty table.
typedef struct {
  const Elf64_Sym *symbols;
  const char *strings;
  size_t count, string_bytes;
  vec ranges; // of functions, filled on first use
  bool indexed;
} symtab;

// .symtab. False if there is none.
bool symtab_open_full(symtab *symbols, const binary *file);
// .dynsym, found as the loader finds it, so that it needs no section headers.
void symtab_open_dynamic(symtab *symbols, const binary *file);
void symtab_close(symtab *symbols);

// The name of a symbol, or "".
const char *symtab_name(const symtab *symbols, size_t index);
// The name of the function that holds `address`, or NULL. One with no size holds it only if it
// stands at `function_start`.
const char *symtab_find(symtab *symbols, uint64_t address, uint64_t function_start);
// Whether the table defines or imports `name`, which has `length` characters.
bool symtab_has(const symtab *symbols, const char *name, size_t length);
// Whether the table lists the files that were compiled, and none of them is Fortran.
bool symtab_rules_out_fortran(const symtab *symbols);

#endif
