// Shortens a stack that is too deep, and keeps both of its ends. Safe in the handler.
#ifndef NPROF_BASE_MIDDLE_H
#define NPROF_BASE_MIDDLE_H

#include <stdint.h>
#include <string.h>

// Drops the third quarter of the array, but for its first item, which the caller should make into a
// gap. Returns that item, and updates the count.
static inline void *middle_drop(void *items, uint32_t *count, size_t item_bytes) {
  uint32_t half = *count / 2, quarter = *count / 4;
  char *gap = (char *)items + half * item_bytes;
  memmove(gap + item_bytes, (char *)items + (*count - quarter) * item_bytes, quarter * item_bytes);
  *count = half + 1 + quarter;
  return gap;
}

#endif
