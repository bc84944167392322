// Feeds any bytes to the readers of ELF symbol tables and stubs. Link with symbols/binary.c,
// symtab.c, plt.c and ranges.c, base/vec.c and libelf. There is no guard, so faults are not hidden.
#include "symbols/guard.h"
#include "symbols/plt.h"

#include <stdlib.h>
#include <string.h>

enum { ADDRESS_STEP = 0x1f1, LAST_ADDRESS = 0x4000 };

void guard_abandon(void) {
  abort();
}

static void check(const char *name) {
  if (name && strlen(name) == 0)
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // On the heap rather than mapped, so that the sanitizer sees a read past the end.
  binary file = {.start = malloc(size), .bytes = size, .bias = size % 2 ? 0x1000 : 0};
  if (!file.start)
    return 0;
  memcpy(file.start, data, size);
  if (binary_begin(&file)) {
    symtab full = {0}, dynamic = {0};
    symtab_open_full(&full, &file);
    symtab_open_dynamic(&dynamic, &file);
    symtab_rules_out_fortran(&full);
    symtab_has(&dynamic, "dgemm_", strlen("dgemm_"));
    for (uint64_t address = 0; address < LAST_ADDRESS; address += ADDRESS_STEP) {
      check(symtab_find(&full, address, address));
      check(symtab_find(&dynamic, address, 0));
      check(plt_target(&file, &dynamic, address));
    }
    symtab_close(&full);
    symtab_close(&dynamic);
  }
  elf_end(file.elf);
  free(file.start);
  return 0;
}
