// Readable names for linker symbols, and the store of a file's strings. Runs on R's main thread,
// under the guard.
#include "symbols/names.h"

#include "symbols/guard.h"
#include "symbols/mangled.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ runtime's, whose header is not C
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);
enum { DEMANGLER_OUT_OF_MEMORY = -1 };

// Made before the string is, so that running out of memory leaks nothing.
static char **new_string(names *store) {
  return guard_need(vec_grow(&store->strings, sizeof(char *), 1));
}

const char *names_format(names *store, const char *format, ...) {
  char **kept = new_string(store);
  char *text;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return *kept = guard_need(length < 0 ? NULL : text);
}

symbols_frame *names_entry(names *store, const void *first, const void *second, bool *is_new) {
  const void *key[] = {first, second};
  uint32_t id = intern_add(&store->keys, key, sizeof key);
  if (!id)
    guard_abandon();
  *is_new = id > store->entries.count;
  if (*is_new)
    guard_need(vec_grow(&store->entries, sizeof(symbols_frame), 1));
  return &VEC_AT(store->entries, symbols_frame, id - 1);
}

// Whether a trailing underscore is the one that Fortran compilers add.
static bool is_decorated(const symtab *symbols, const char *symbol, language source) {
  size_t length = strlen(symbol);
  if (length < 2 || symbol[length - 1] != '_' || *symbol == '_' ||
      strspn(symbol, "abcdefghijklmnopqrstuvwxyz0123456789_") < length)
    return false;
  if (source == LANGUAGE_FORTRAN)
    return true;
  // A BLAS has Fortran's interface, whatever it is written in.
  if (symtab_has(symbols, "dgemm_", 6) && symtab_has(symbols, "xerbla_", 7) &&
      symtab_has(symbols, "ztrsv_", 6))
    return true;
  return source == LANGUAGE_UNKNOWN && !symtab_rules_out_fortran(symbols) &&
         !symtab_has(symbols, symbol, length - 1);
}

static symbols_frame decode(names *store, const char *raw, language source) {
  // No identifier holds a dot or an @: they begin a clone's suffix (.cold, .isra.0, ._omp_fn.1) or
  // a version. A name that starts with a dot, or a file's static initialiser, is kept whole.
  bool whole = *raw == '.' || strncmp(raw, "_GLOBAL__", strlen("_GLOBAL__")) == 0;
  size_t length = strcspn(raw, whole ? "@" : ".@");
  const char *symbol = raw[length] ? names_format(store, "%.*s", (int)length, raw) : raw;
  symbols_frame decoded = {.name = *symbol ? symbol : NULL, .symbol = *symbol ? symbol : NULL};

  const char *module_end = strstr(symbol, "_MOD_");
  if (strncmp(symbol, "_Z", 2) == 0) {
    char **kept = new_string(store);
    int status;
    const char *demangled = *kept = __cxa_demangle(symbol, NULL, NULL, &status);
    if (status == DEMANGLER_OUT_OF_MEMORY)
      guard_abandon();
    short_name name = {0};
    decoded.symbol = demangled ? demangled : symbol;
    // Vector functions (_ZGVdN4v_sin) only look like C++.
    if (mangled_name(symbol, demangled, &name))
      decoded.name = names_format(store, "%s", name.text);
    else if (strncmp(symbol, "_ZGV", 4) != 0)
      decoded.name = demangled;
  } else if (strncmp(symbol, "__", 2) == 0 && module_end && module_end > symbol + 2 &&
             (source == LANGUAGE_UNKNOWN || source == LANGUAGE_FORTRAN)) {
    decoded.name = names_format(store, "%.*s::%s", (int)(module_end - symbol - 2), symbol + 2,
                                module_end + strlen("_MOD_"));
  } else if (is_decorated(store->symbols, symbol, source)) {
    decoded.name = names_format(store, "%.*s", (int)length - 1, symbol);
  }
  return decoded;
}

// Second halves of keys: one for each language, and one for stubs.
static const char variants[LANGUAGE_FORTRAN + 2];

symbols_frame names_decode(names *store, const char *raw, language source) {
  bool is_new;
  symbols_frame *entry = names_entry(store, raw, &variants[source], &is_new);
  if (is_new)
    *entry = decode(store, raw, source);
  return *entry;
}

symbols_frame names_decode_stub(names *store, const char *raw) {
  symbols_frame target = names_decode(store, raw, LANGUAGE_UNKNOWN);
  bool is_new;
  symbols_frame *entry = names_entry(store, raw, &variants[LANGUAGE_FORTRAN + 1], &is_new);
  if (is_new && target.name) {
    entry->name = names_format(store, "%s@plt", target.name);
    entry->symbol = names_format(store, "%s@plt", target.symbol);
  }
  return *entry;
}

void names_free(names *store) {
  for (size_t i = 0; i < store->strings.count; i++)
    free(VEC_AT(store->strings, char *, i));
  vec_free(&store->strings);
  vec_free(&store->entries);
  intern_free(&store->keys);
}
