// Each thread's open regions, found by its thread pointer: the handler cannot use thread-local
// storage. The memory is never freed, so a client that is caught by the stop comes to no harm.
#ifndef NPROF_SAMPLER_REGION_STACK_H
#define NPROF_SAMPLER_REGION_STACK_H

#include "record/recording.h"
#include "sampler/regions.h"

enum { REGION_STACK_SLOT_BITS = 13, REGION_STACK_SLOTS = 1 << REGION_STACK_SLOT_BITS };
enum { REGION_STACK_CACHE_SLOTS = 512 };

// R errors and exceptions skip the end call, so a region counts only while the stack holds the very
// frame that opened it.
typedef struct {
  uintptr_t frame_top;
  uintptr_t return_address; // the opener's; 0 for a region of R code
  robject environment;      // of the innermost R call, on R's main thread
  uint32_t opening;         // 0 once the frame has been seen to be gone
  uint32_t serial;
} open_region;

// What one NPROF_BEGIN needs, so that it touches only its own thread's memory.
typedef struct {
  uintptr_t pc;
  uint64_t name_key; // a literal's address, another name's hash, or 0 for the place alone
  uint64_t stamp;
  uint32_t opening;
  uint16_t region;
  bool is_plain; // it has an opening, and its frame's top is sp or fp plus an offset
  place_row place;
} region_site;

typedef struct {
  volatile uint32_t depth;
  uint32_t serial;
  _Atomic uint64_t epoch;
  bool is_main;
  uint32_t entries_end; // no later region has ever been counted
  open_region open[REGIONS_MAX_DEPTH];
  region_site sites[REGION_STACK_CACHE_SLOTS];
  _Atomic uint64_t entries[RECORDING_MAX_REGIONS];
} region_stack;

typedef struct {
  _Atomic uintptr_t thread_pointer;
  region_stack *_Atomic stack;
} region_stack_slot;

// Hidden, so that each is one instruction away.
#define REGION_STACK_SHARED extern __attribute__((visibility("hidden")))
REGION_STACK_SHARED region_stack_slot region_stack_slots[REGION_STACK_SLOTS];
// Changes at each start and stop.
REGION_STACK_SHARED _Atomic uint64_t region_stack_epoch;
// For each opening, whether it has ever missed its own end call.
REGION_STACK_SHARED _Atomic bool region_stack_left_open[RECORDING_MAX_OPENINGS];

static inline void region_stack_abandon(const open_region *region) {
  _Atomic bool *left_open = &region_stack_left_open[region->opening];
  if (!atomic_load_explicit(left_open, memory_order_relaxed))
    atomic_store_explicit(left_open, true, memory_order_relaxed);
}

// Ends the regions from `depth` inwards, which have missed their end calls.
void region_stack_abandon_from(region_stack *stack, uint32_t depth);
// The calling thread's stack, ready for this profile; NULL if it cannot have one. Inside the gate.
region_stack *region_stack_own(void);
bool region_stack_on_main_thread(void);
void region_stack_run_cold(void (*work)(void *), void *argument);

static inline uint64_t region_stack_home(uintptr_t thread_pointer) {
  return hash_word(0, thread_pointer) >> (64 - REGION_STACK_SLOT_BITS);
}

// The thread's slot, or the free one where it belongs. The table is never more than half full.
static inline region_stack_slot *region_stack_slot_of(uintptr_t thread_pointer) {
  for (uint64_t i = region_stack_home(thread_pointer);; i++) {
    region_stack_slot *slot = &region_stack_slots[i % REGION_STACK_SLOTS];
    uintptr_t owner = atomic_load_explicit(&slot->thread_pointer, memory_order_relaxed);
    if (owner == thread_pointer || !owner)
      return slot;
  }
}

static inline region_stack *region_stack_of(uintptr_t thread_pointer) {
  region_stack_slot *slot = &region_stack_slots[region_stack_home(thread_pointer)];
  if (__builtin_expect(slot->thread_pointer != thread_pointer, 0)) {
    slot = region_stack_slot_of(thread_pointer);
    if (slot->thread_pointer != thread_pointer)
      return NULL;
  }
  return slot->stack;
}

#endif
