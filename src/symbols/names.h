// Readable names for linker symbols, and the store of a file's strings. Runs on R's main thread,
// under the guard.
#ifndef NPROF_SYMBOLS_NAMES_H
#define NPROF_SYMBOLS_NAMES_H

#include "base/intern.h"
#include "symbols/symbols.h"
#include "symbols/symtab.h"

// All zeros but `symbols` is an empty store.
typedef struct {
  symtab *symbols;
  intern keys;
  vec entries; // a symbols_frame for each key
  vec strings; // the allocations that they point to
} names;

typedef enum { LANGUAGE_UNKNOWN, LANGUAGE_C, LANGUAGE_CPP, LANGUAGE_FORTRAN } language;

// Formats a string that lives as long as the store.
__attribute__((format(printf, 2, 3))) const char *names_format(names *store, const char *format,
                                                               ...);
// What has been worked out about a pair of objects in the file: zeros, if `*is_new`. Valid until
// the next call on the store.
symbols_frame *names_entry(names *store, const void *first, const void *second, bool *is_new);
// The `name` and `symbol` for a linker symbol. `name` is NULL if its mangling cannot be read.
symbols_frame names_decode(names *store, const char *raw, language source);
// The same for the stub that jumps to it.
symbols_frame names_decode_stub(names *store, const char *raw);
void names_free(names *store);

#endif
