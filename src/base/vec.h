// A growing array on the heap. Never for the handler.
#ifndef NPROF_BASE_VEC_H
#define NPROF_BASE_VEC_H

#include <stdbool.h>
#include <stddef.h>

// All zeros is an empty array. `failed` stays set once an allocation has failed, so a caller can
// check once, at the end.
typedef struct {
  void *items;
  size_t count, capacity;
  bool failed;
} vec;

// Appends `count` zeroed items and returns the first, or NULL. Earlier pointers become invalid.
void *vec_grow(vec *v, size_t item_bytes, size_t count);
// Appends copies of `count` items.
bool vec_append(vec *v, const void *items, size_t item_bytes, size_t count);
void vec_free(vec *v);

#define VEC_AT(v, type, i) (((type *)(v).items)[i])

#endif
