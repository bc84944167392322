// Numbers distinct keys. On the heap: never for the handler.
#include "base/intern.h"

#include "base/hash.h"

#include <stdlib.h>

typedef struct {
  size_t offset, bytes;
} entry;

struct intern_slot {
  uint32_t id, hash;
};

const void *intern_key(const intern *set, uint32_t id) {
  return (const char *)set->bytes.items + VEC_AT(set->entries, entry, id - 1).offset;
}

size_t intern_key_bytes(const intern *set, uint32_t id) {
  return VEC_AT(set->entries, entry, id - 1).bytes;
}

// The slot that holds the key, or the empty one where it belongs.
static struct intern_slot *probe(const intern *set, const void *key, size_t bytes, uint32_t hash) {
  for (size_t i = hash;; i++) {
    struct intern_slot *slot = &set->slots[i & (set->slot_count - 1)];
    if (!slot->id || (slot->hash == hash && intern_key_bytes(set, slot->id) == bytes &&
                      memcmp(intern_key(set, slot->id), key, bytes) == 0))
      return slot;
  }
}

static bool double_slots(intern *set) {
  size_t count = set->slot_count ? 2 * set->slot_count : 64;
  struct intern_slot *slots = count <= INT32_MAX ? calloc(count, sizeof *slots) : NULL;
  if (!slots)
    return false;
  for (size_t old = 0; old < set->slot_count; old++) {
    if (!set->slots[old].id)
      continue;
    size_t i = set->slots[old].hash;
    while (slots[i & (count - 1)].id)
      i++;
    slots[i & (count - 1)] = set->slots[old];
  }
  free(set->slots);
  set->slots = slots;
  set->slot_count = count;
  return true;
}

uint32_t intern_find(const intern *set, const void *key, size_t bytes) {
  return set->slots ? probe(set, key, bytes, (uint32_t)hash_bytes(key, bytes))->id : 0;
}

uint32_t intern_add(intern *set, const void *key, size_t bytes) {
  if (2 * set->entries.count >= set->slot_count && !double_slots(set)) {
    set->failed = true;
    return 0;
  }
  uint32_t hash = (uint32_t)hash_bytes(key, bytes);
  struct intern_slot *slot = probe(set, key, bytes, hash);
  if (slot->id)
    return slot->id;

  entry added = {set->bytes.count, bytes};
  char *copy = vec_grow(&set->bytes, 1, (bytes + 8) & ~(size_t)7);
  if (!copy || !vec_append(&set->entries, &added, sizeof added, 1)) {
    set->failed = true;
    return 0;
  }
  memcpy(copy, key, bytes);
  *slot = (struct intern_slot){intern_count(set), hash};
  return slot->id;
}

void intern_free(intern *set) {
  vec_free(&set->bytes);
  vec_free(&set->entries);
  free(set->slots);
  *set = (intern){0};
}
