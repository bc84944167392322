// Numbers distinct keys 1, 2, 3... in the order first seen. On the heap: never for the handler.
#ifndef NPROF_BASE_INTERN_H
#define NPROF_BASE_INTERN_H

#include "base/vec.h"

#include <stdint.h>

// All zeros is an empty set. `failed` stays set once an allocation has failed.
typedef struct {
  vec bytes;   // the keys, each aligned to 8 and followed by a NUL
  vec entries; // where each key lies
  struct intern_slot *slots;
  size_t slot_count;
  bool failed;
} intern;

// The key's number, adding it if it is new; 0 if memory ran out. A struct must have no padding.
uint32_t intern_add(intern *set, const void *key, size_t bytes);
// The key's number, or 0.
uint32_t intern_find(const intern *set, const void *key, size_t bytes);
// Valid until the next intern_add(). A key that was text is a C string.
const void *intern_key(const intern *set, uint32_t id);
size_t intern_key_bytes(const intern *set, uint32_t id);
void intern_free(intern *set);

static inline uint32_t intern_count(const intern *set) {
  return (uint32_t)set->entries.count;
}

#endif
