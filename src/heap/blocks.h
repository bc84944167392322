// The recorded blocks that are not yet freed, by address. Any thread may call these, inside the
// gate. Each change goes to the collector in the order in which it was made.
#ifndef NPROF_HEAP_BLOCKS_H
#define NPROF_HEAP_BLOCKS_H

#include "sampler/peak.h"
#include "sampler/ring.h"

enum { BLOCKS_BUCKET_BITS = 16, BLOCKS_TAG_BITS = 5 };

// These two outlive the profile, and need no gate.
// For each bucket, a bit for each tag that it holds.
extern _Atomic uint32_t blocks_tags[1 << BLOCKS_BUCKET_BITS];
// The number of the last block to be recorded.
extern _Atomic uint64_t blocks_serial;

typedef struct {
  uint32_t bucket, tag;
} blocks_key;

__attribute__((always_inline)) static inline blocks_key blocks_key_of(uintptr_t address) {
  uint64_t hash = address * 0x9e3779b97f4a7c15U >> (64 - BLOCKS_BUCKET_BITS - BLOCKS_TAG_BITS);
  return (blocks_key){hash >> BLOCKS_TAG_BITS, 1U << hash % (1 << BLOCKS_TAG_BITS)};
}

// False for nearly every block that was not recorded. It needs no gate.
__attribute__((always_inline)) static inline bool blocks_may_hold(uintptr_t address) {
  blocks_key key = blocks_key_of(address);
  return atomic_load_explicit(&blocks_tags[key.bucket], memory_order_relaxed) & key.tag;
}

// On R's main thread, with the gate closed.
bool blocks_create(void);
void blocks_destroy(void);

void blocks_add(uintptr_t address, sample *s, capture *stack);
// Removes the block at this address, if there is one no newer than `serial`.
void blocks_remove(uintptr_t address, uint64_t serial);

#endif
