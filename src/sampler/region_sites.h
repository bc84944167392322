// Each thread's cache of the places where it opens regions. On any thread, but not in the handler.
#ifndef NPROF_SAMPLER_REGION_SITES_H
#define NPROF_SAMPLER_REGION_SITES_H

#include "sampler/region_stack.h"
#include "unwind/loader.h"

enum { REGION_SITES_PROBES = 8 };

// Caches a site in the calling thread's stack, which it makes if need be. NULL if no profile is
// running, as in a forked child, or there is no memory.
const region_site *region_sites_add(uintptr_t pc, uint64_t name_key, const char *name,
                                    size_t bytes);

// Inside the gate: a return address's place, and the `region` and `opening` for a name there.
uint32_t region_sites_place(uintptr_t return_address);
void region_sites_name(region_stack *stack, region_site *site, const char *name, size_t bytes,
                       uint32_t place);

static inline size_t region_sites_name_length(const char *name, size_t bytes) {
  return name ? strnlen(name, bytes < REGIONS_MAX_NAME_BYTES ? bytes : REGIONS_MAX_NAME_BYTES) : 0;
}

// An address means the same until another library loads, or the profile ends.
static inline uint64_t region_sites_stamp_at(uint64_t generation) {
  return atomic_load_explicit(&region_stack_epoch, memory_order_relaxed) + generation;
}

static inline uint64_t region_sites_stamp(void) {
  return region_sites_stamp_at(loader_generation());
}

static inline region_site *region_sites_slot(region_stack *stack, uintptr_t pc, uint64_t name_key,
                                             uint32_t probe) {
  return &stack->sites[((pc ^ name_key) + probe) % REGION_STACK_CACHE_SLOTS];
}

#endif
