// Opens and ends regions. Runs on any thread, in the client's own time.
#include "sampler/regions.h"

#include "sampler/gate.h"
#include "sampler/region_sites.h"

enum { DEPTH_BITS = 16 };
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

// How many of the open regions can lie around a new one. Whatever was opened deeper in the stack,
// by an earlier frame at this depth, or at the very same place in this frame, is over.
static inline uint32_t enclosing_depth(const region_stack *stack, uint32_t depth,
                                       const open_region *opened) {
  for (uint32_t i = depth; i > 0; i--) {
    const open_region *old = &stack->open[i - 1];
    if (!old->opening && depth == i) {
      depth--;
      continue;
    }
    // From R 4.4, many R calls share one frame.
    if (old->frame_top > opened->frame_top ||
        (old->frame_top == opened->frame_top && !old->return_address))
      break;
    if (old->frame_top < opened->frame_top || old->opening == opened->opening ||
        old->return_address != opened->return_address || old->environment != opened->environment)
      depth = i - 1;
  }
  return depth;
}

__attribute__((noinline)) static void count_overflow(void) {
  if (gate_enter()) {
    recording_count_loss(LOSS_REGIONS);
    gate_leave();
  }
}

ALWAYS_INLINE nprof_region push(region_stack *stack, open_region opened) {
  uint32_t old_depth = stack->depth, depth = enclosing_depth(stack, old_depth, &opened);
  if (depth != old_depth)
    region_stack_abandon_from(stack, depth);
  if (depth == REGIONS_MAX_DEPTH) {
    count_overflow();
    return 0;
  }
  opened.serial = ++stack->serial;
  atomic_signal_fence(memory_order_seq_cst);
  stack->open[depth] = opened;
  atomic_signal_fence(memory_order_seq_cst);
  stack->depth = depth + 1;
  return (nprof_region)opened.serial << DEPTH_BITS | (depth + 1);
}

static inline void count_entry(region_stack *stack, const region_site *site) {
  _Atomic uint64_t *entries = &stack->entries[site->region];
  atomic_store_explicit(entries, atomic_load_explicit(entries, memory_order_relaxed) + 1,
                        memory_order_relaxed);
}

ALWAYS_INLINE nprof_region enter(region_stack *stack, const region_site *site,
                                 arch_registers opener) {
  count_entry(stack, site);
  if (!site->opening || !walk_step_live(&site->place, &opener))
    return 0;
  robject environment = stack->is_main ? frames_innermost_environment() : 0;
  return push(stack, (open_region){opener.sp, opener.pc, environment, site->opening, 0});
}

ALWAYS_INLINE const region_site *cached_site(region_stack *stack, uintptr_t pc, uint64_t name_key) {
  uint64_t stamp = region_sites_stamp();
  for (uint32_t probe = 0; stack && probe < REGION_SITES_PROBES; probe++) {
    const region_site *site = region_sites_slot(stack, pc, name_key, probe);
    if (site->pc == pc && site->name_key == name_key && site->stamp == stamp)
      return site;
  }
  return NULL;
}

ALWAYS_INLINE const region_site *find_site(region_stack **stack, uintptr_t pc, uint64_t name_key,
                                           const char *name, size_t bytes) {
  *stack = region_stack_of(arch_thread_pointer());
  const region_site *site = cached_site(*stack, pc, name_key);
  if (site)
    return site;
  site = region_sites_add(pc, name_key, name, bytes);
  *stack = region_stack_of(arch_thread_pointer());
  return *stack ? site : NULL;
}

static nprof_region begin(const char *literal) {
  arch_registers opener = ARCH_CALLER();
  region_stack *stack = NULL;
  const region_site *site = find_site(&stack, opener.pc, (uintptr_t)literal, literal, SIZE_MAX);
  return site ? enter(stack, site, opener) : 0;
}

static nprof_region begin_named(const char *name, size_t bytes, int skip) {
  arch_registers opener = ARCH_CALLER();
  region_stack *stack = NULL;
  for (; skip > 0; skip--) {
    const region_site *between = find_site(&stack, opener.pc, 0, NULL, 0);
    if (!between || !walk_step_live(&between->place, &opener))
      return 0;
  }
  bytes = region_sites_name_length(name, bytes);
  const region_site *site = find_site(&stack, opener.pc, hash_bytes(name, bytes) | 1, name, bytes);
  return site ? enter(stack, site, opener) : 0;
}

static void end(nprof_region region) {
  region_stack *stack = region_stack_of(arch_thread_pointer());
  uint32_t depth = (uint32_t)(region & ((1U << DEPTH_BITS) - 1)) - 1;
  if (!stack || depth >= stack->depth || stack->open[depth].serial != region >> DEPTH_BITS)
    return;
  if (stack->depth != depth + 1 && stack->epoch == region_stack_epoch)
    region_stack_abandon_from(stack, depth + 1);
  stack->depth = depth;
}

const struct nprof_api_v1 regions_api = {sizeof regions_api, begin, begin_named, end};

nprof_region regions_begin_in_r(const char *name) {
  if (!gate_enter())
    return 0;
  nprof_region region = 0;
  region_stack *stack = region_stack_own();
  if (stack) {
    region_site site = {0};
    region_sites_name(stack, &site, name, SIZE_MAX, 0);
    count_entry(stack, &site);
    open_region opened = {.frame_top = frames_innermost_address((uintptr_t)&site),
                          .environment = frames_innermost_environment(),
                          .opening = site.opening};
    region = site.opening && opened.environment ? push(stack, opened) : 0;
  }
  gate_leave();
  return region;
}
