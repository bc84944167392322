// How each processor's code reaches an imported function. Pure functions.
#ifndef NPROF_ARCH_SLOTS_H
#define NPROF_ARCH_SLOTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The relocation of a slot that only calls go through, and of one that also gives the function's
// address.
extern const uint32_t slots_call_type, slots_address_type;

// Two bytes that keep a thread in place, when they are written before a call's distance.
extern const uint16_t slots_jump_to_self;

typedef struct {
  uintptr_t slot;
  const unsigned char *next, *start, *end; // the code
} slots_search;

typedef struct {
  bool is_call; // else it reads the function's address
  // Where a call keeps the slot's distance from the end of these four bytes; 0 if it has none.
  uintptr_t distance_at;
} slots_use;

// Finds the next instruction that uses the slot.
bool slots_next_use(slots_search *search, slots_use *use);

// Whether the loaded bytes are those of the file from `offset` on, but for where calls have been
// turned. Safe in the handler.
bool slots_same_code(const unsigned char *file, size_t offset, const void *loaded, size_t bytes);

#endif
