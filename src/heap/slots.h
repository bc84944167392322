// How each processor's code reaches an imported function. Runs with the loader's list locked.
#ifndef NPROF_HEAP_SLOTS_H
#define NPROF_HEAP_SLOTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The relocation of a slot that only calls go through, and of one that also gives the function's
// address.
extern const uint32_t slots_call_type, slots_address_type;

typedef struct {
  uintptr_t slot;
  const unsigned char *next, *start, *end; // the code
} slots_search;

typedef struct {
  bool is_call; // else it reads the function's address
  // Where the instruction keeps the slot's distance from the end of these four bytes, if one store
  // can change that under a running thread; else 0.
  uintptr_t distance_at;
} slots_use;

// Finds the next instruction that uses the slot.
bool slots_next_use(slots_search *search, slots_use *use);

#endif
