// A growing array on the heap. Never for the handler.
#include "base/vec.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void *extend(vec *v, size_t item_bytes, size_t count) {
  if (!v->items || count > v->capacity - v->count) {
    bool fits = count < SIZE_MAX / 4 / item_bytes - v->count;
    size_t capacity = 2 * v->count + count + 16;
    void *items = fits ? realloc(v->items, capacity * item_bytes) : NULL;
    if (!items) {
      v->failed = true;
      return NULL;
    }
    v->items = items;
    v->capacity = capacity;
  }
  v->count += count;
  return (char *)v->items + (v->count - count) * item_bytes;
}

void *vec_grow(vec *v, size_t item_bytes, size_t count) {
  void *added = extend(v, item_bytes, count);
  return added ? memset(added, 0, count * item_bytes) : NULL;
}

bool vec_append(vec *v, const void *items, size_t item_bytes, size_t count) {
  void *added = extend(v, item_bytes, count);
  if (added && count > 0)
    memcpy(added, items, count * item_bytes);
  return added != NULL;
}

void vec_free(vec *v) {
  free(v->items);
  *v = (vec){0};
}
