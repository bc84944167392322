// Feeds any text to the reader of mangled names. Link with symbols/mangled*.c and
// symbols/short_name.c.
#include "symbols/mangled.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *symbol = malloc(size + 3);
  if (!symbol)
    return 0;
  memcpy(symbol, "_Z", 2);
  memcpy(symbol + 2, data, size);
  symbol[size + 2] = '\0';

  // The same text stands in for the demangler's output, and for a name from debug data.
  short_name name = {0};
  mangled_name(symbol, size % 2 ? symbol : NULL, &name);
  short_name_add(&name, symbol + 2, strlen(symbol + 2));
  if (strlen(name.text) != name.length)
    abort();
  free(symbol);
  return 0;
}
