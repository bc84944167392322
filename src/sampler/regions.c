// Opens and ends regions. Runs on any thread, in the client's own time.
#include "sampler/regions.h"

#include "sampler/gate.h"
#include "sampler/region_sites.h"

enum { DEPTH_BITS = 16 };
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

// How many of the open regions can lie around a new one. Whatever was opened deeper in the stack,
// by an earlier frame at this depth, or at the very same place in this frame, is over.
ALWAYS_INLINE uint32_t enclosing_depth(const region_stack *stack, uint32_t depth,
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

ALWAYS_INLINE nprof_region push_at(region_stack *stack, uint32_t depth, open_region opened) {
  opened.serial = ++stack->serial;
  atomic_signal_fence(memory_order_seq_cst);
  stack->open[depth] = opened;
  atomic_signal_fence(memory_order_seq_cst);
  stack->depth = depth + 1;
  return (nprof_region)opened.serial << DEPTH_BITS | (depth + 1);
}

ALWAYS_INLINE nprof_region push(region_stack *stack, open_region opened) {
  uint32_t open_count = stack->depth, depth = enclosing_depth(stack, open_count, &opened);
  if (depth != open_count)
    region_stack_abandon_from(stack, depth);
  if (depth < REGIONS_MAX_DEPTH)
    return push_at(stack, depth, opened);
  if (gate_enter()) {
    recording_count_loss(LOSS_REGIONS);
    gate_leave();
  }
  return 0;
}

ALWAYS_INLINE void count_entry(region_stack *stack, const region_site *site) {
  _Atomic uint64_t *entries = &stack->entries[site->region];
  atomic_store_explicit(entries, atomic_load_explicit(entries, memory_order_relaxed) + 1,
                        memory_order_relaxed);
}

ALWAYS_INLINE open_region describe(const region_stack *stack, const region_site *site,
                                   uintptr_t frame_top, uintptr_t return_address) {
  robject environment = LIKELY(stack->is_main) ? frames_innermost_environment() : 0;
  return (open_region){frame_top, return_address, environment, site->opening, 0};
}

ALWAYS_INLINE bool is_site(const region_site *site, uintptr_t pc, uint64_t name_key,
                           uint64_t stamp) {
  return LIKELY(site->pc == pc) && LIKELY(site->name_key == name_key) &&
         LIKELY(site->stamp == stamp);
}

ALWAYS_INLINE const region_site *find_site(region_stack *stack, uintptr_t pc, uint64_t name_key,
                                           const char *name, size_t bytes) {
  uint64_t stamp = region_sites_stamp();
  for (uint32_t probe = 0; stack && probe < REGION_SITES_PROBES; probe++) {
    const region_site *site = region_sites_slot(stack, pc, name_key, probe);
    if (is_site(site, pc, name_key, stamp))
      return site;
  }
  return region_sites_add(pc, name_key, name, bytes);
}

ALWAYS_INLINE nprof_region enter(arch_registers opener, uint64_t name_key, const char *name,
                                 size_t bytes) {
  region_stack *stack = region_stack_of(arch_thread_pointer());
  const region_site *site = find_site(stack, opener.pc, name_key, name, bytes);
  if (!stack)
    stack = region_stack_of(arch_thread_pointer());
  if (!site || !stack)
    return 0;
  count_entry(stack, site);
  if (!site->opening || !walk_step_live(&site->place, &opener))
    return 0;
  return push(stack, describe(stack, site, opener.sp, opener.pc));
}

__attribute__((noinline)) static nprof_region begin_slowly(const char *literal, uintptr_t pc,
                                                           uintptr_t sp, uintptr_t fp) {
  return enter((arch_registers){pc, sp, fp, NULL}, (uintptr_t)literal, literal, SIZE_MAX);
}

// The usual case of enter(), in a straight line with no call.
static nprof_region begin(const char *literal) {
  arch_registers opener = ARCH_CALLER();
  region_stack *stack = region_stack_of(arch_thread_pointer());
  const volatile unsigned long long *generation = loader_load_count;
  if (LIKELY(stack) && LIKELY(generation)) {
    const region_site *site = region_sites_slot(stack, opener.pc, (uintptr_t)literal, 0);
    uint32_t depth = stack->depth;
    if (is_site(site, opener.pc, (uintptr_t)literal, region_sites_stamp_at(*generation)) &&
        LIKELY(site->is_plain) && LIKELY(depth < REGIONS_MAX_DEPTH)) {
      const place_row *place = &site->place;
      uintptr_t top =
          (place->base_register == ARCH_SP ? opener.sp : opener.fp) + place->base_offset;
      open_region opened =
          describe(stack, site, top, arch_strip(*(uintptr_t *)(top + place->return_offset)));
      if (LIKELY(depth == 0 || enclosing_depth(stack, depth, &opened) == depth)) {
        count_entry(stack, site);
        return push_at(stack, depth, opened);
      }
    }
  }
  return begin_slowly(literal, opener.pc, opener.sp, opener.fp);
}

static nprof_region begin_named(const char *name, size_t bytes, int skip) {
  arch_registers opener = ARCH_CALLER();
  for (; skip > 0; skip--) {
    const region_site *between =
        find_site(region_stack_of(arch_thread_pointer()), opener.pc, 0, NULL, 0);
    if (!between || !walk_step_live(&between->place, &opener))
      return 0;
  }
  bytes = region_sites_name_length(name, bytes);
  return enter(opener, hash_bytes(name, bytes) | 1, name, bytes);
}

__attribute__((noinline)) static void end_with_inner(region_stack *stack, uint32_t depth) {
  if (stack->epoch == region_stack_epoch)
    region_stack_abandon_from(stack, depth + 1);
  stack->depth = depth;
}

static void end(nprof_region region) {
  region_stack *stack = region_stack_of(arch_thread_pointer());
  uint32_t depth = (uint32_t)(region & ((1U << DEPTH_BITS) - 1)) - 1;
  uint32_t open_count = LIKELY(stack) ? stack->depth : 0;
  if (!LIKELY(depth < open_count && stack->open[depth].serial == region >> DEPTH_BITS))
    return;
  if (LIKELY(depth + 1 == open_count))
    stack->depth = depth;
  else
    end_with_inner(stack, depth);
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
