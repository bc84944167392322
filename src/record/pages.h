// Memory straight from the kernel, and reads that cannot fault. Safe in the handler.
#ifndef NPROF_RECORD_PAGES_H
#define NPROF_RECORD_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The smallest page on any supported system.
enum { PAGES_MIN_BYTES = 4096 };

// Zeroed memory that costs nothing until it is touched, or NULL. A forked child does not get it.
void *pages_reserve(size_t bytes);
void pages_release(void *pages, size_t bytes);

// Whether some address from `start` up to `end` is known to be unmapped. Touches none of them.
bool pages_have_hole(uintptr_t start, uintptr_t end);

// Copies from an address that may be unmapped, or become so.
bool pages_peek(void *to, uintptr_t from, size_t bytes);
// Likewise for a C string, which must fit.
bool pages_peek_string(char *to, uintptr_t from, size_t capacity);

#endif
