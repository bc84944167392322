// Opens and ends regions. Runs on any thread, in the client's own time.
#include "sampler/regions.h"

#include "record/cold.h"
#include "record/pages.h"
#include "sampler/gate.h"
#include "sampler/region_stack.h"
#include "unwind/loader.h"
#include "unwind/modules.h"
#include "unwind/places.h"

#include <sched.h>

enum { MAX_THREADS = REGION_STACK_SLOTS / 2, DEPTH_BITS = 16, CACHE_PROBES = 8 };
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

region_stack_slot region_stack_slots[REGION_STACK_SLOTS];
_Atomic uint64_t region_stack_epoch;
_Atomic bool region_stack_left_open[RECORDING_MAX_OPENINGS];

static region_stack *stacks[MAX_THREADS];
static _Atomic size_t stack_count;
static uintptr_t main_thread_pointer;

// Counts must be exact, and this is not the handler, so it can wait for the cold path.
static void run_cold(void (*work)(void *), void *argument) {
  while (!cold_run(work, argument))
    sched_yield();
}

static void add_stack(void *unused) {
  (void)unused;
  region_stack *stack = stack_count < MAX_THREADS ? pages_reserve(sizeof *stack) : NULL;
  if (!stack)
    return;
  // A region that is ended on another thread must match nothing there.
  stack->serial = (uint32_t)hash_word(0, arch_thread_pointer());
  stacks[stack_count] = stack;
  stack_count++;
  region_stack_slot *slot = region_stack_slot_of(arch_thread_pointer());
  slot->thread_pointer = arch_thread_pointer();
  slot->stack = stack;
}

// Inside the gate.
static region_stack *own_stack(void) {
  if (!region_stack_of(arch_thread_pointer()))
    run_cold(add_stack, NULL);
  region_stack *stack = region_stack_of(arch_thread_pointer());
  if (stack && stack->epoch != region_stack_epoch) {
    stack->depth = 0;
    // Only the owner clears these: it may still have been counting when the last profile stopped.
    for (uint32_t id = 0; id < stack->entries_end; id++)
      atomic_store_explicit(&stack->entries[id], 0, memory_order_relaxed);
    stack->is_main = arch_thread_pointer() == main_thread_pointer;
    stack->epoch = region_stack_epoch;
  }
  return stack;
}

typedef struct {
  const char *name;
  size_t bytes;
  region_row region;
  opening_row opening;
  uint32_t id;
} request;

static void add_opening(void *argument) {
  request *r = argument;
  if (!r->opening.key.region) {
    text_id begun = recording_text_begin();
    recording_text_add(r->name, r->bytes);
    r->region.name = recording_text_end(begun);
    r->opening.key.region = table_intern(&recorded.regions, &r->region);
  }
  if (r->opening.key.region)
    r->id = table_intern(&recorded.openings, &r->opening);
}

static size_t name_length(const char *name, size_t bytes) {
  return name ? strnlen(name, bytes < REGIONS_MAX_NAME_BYTES ? bytes : REGIONS_MAX_NAME_BYTES) : 0;
}

static void name_site(region_stack *stack, region_site *site, const char *name, size_t bytes,
                      uint32_t place) {
  bytes = name_length(name, bytes);
  if (!bytes) {
    name = "(unnamed)";
    bytes = strlen(name);
  }
  request r = {name, bytes, .region.key = hash_bytes(name, bytes), .opening.key.place = place};
  r.opening.key.region = TABLE_FIND(recorded.regions, region_row, &r.region);
  r.id = TABLE_FIND(recorded.openings, opening_row, &r.opening);
  if (!r.id && (r.opening.key.region || !recorded.regions.header->overflowed))
    run_cold(add_opening, &r);
  site->region = r.opening.key.region;
  site->opening = r.id;
  if (site->region >= stack->entries_end)
    stack->entries_end = site->region + 1;
}

// Ends the regions from `depth` inwards, which have missed their end calls.
__attribute__((noinline)) static void abandon_from(region_stack *stack, uint32_t depth) {
  for (uint32_t i = depth; i < stack->depth; i++)
    region_stack_abandon(&stack->open[i]);
  stack->depth = depth;
}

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
    abandon_from(stack, depth);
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

static uint32_t place_of(uintptr_t return_address) {
  uint32_t place = 0;
  while (!(modules_refresh() && (place = places_get(return_address, true))) &&
         !recorded.places.header->overflowed)
    sched_yield();
  return place;
}

// An address means the same until another library loads, or the profile ends.
static inline uint64_t current_stamp(void) {
  return atomic_load_explicit(&region_stack_epoch, memory_order_relaxed) + loader_generation();
}

static inline region_site *cache_slot(region_stack *stack, uintptr_t pc, uint64_t name_key,
                                      uint32_t probe) {
  return &stack->sites[(hash_word(pc, name_key << 16) + probe) % REGION_STACK_CACHE_SLOTS];
}

ALWAYS_INLINE const region_site *cached_site(region_stack *stack, uintptr_t pc, uint64_t name_key) {
  uint64_t stamp = current_stamp();
  for (uint32_t probe = 0; stack && probe < CACHE_PROBES; probe++) {
    const region_site *site = cache_slot(stack, pc, name_key, probe);
    if (site->pc == pc && site->name_key == name_key && site->stamp == stamp)
      return site;
  }
  return NULL;
}

// Caches a site in the calling thread's stack, which it makes if need be. NULL if no profile is
// running, as in a forked child, or there is no memory.
__attribute__((noinline)) static const region_site *add_site(uintptr_t pc, uint64_t name_key,
                                                             const char *name, size_t bytes) {
  if (!gate_is_open() || !gate_enter())
    return NULL;
  region_stack *stack = own_stack();
  region_site *slot = NULL;
  if (stack) {
    region_site site = {.pc = pc, .name_key = name_key, .stamp = current_stamp()};
    uint32_t place = place_of(pc);
    site.place = *places_row(place);
    if (name_key)
      name_site(stack, &site, name, bytes, place);
    for (uint32_t probe = 0; probe < CACHE_PROBES && (!slot || slot->stamp == site.stamp); probe++)
      slot = cache_slot(stack, pc, name_key, probe);
    *slot = site;
  }
  gate_leave();
  return slot;
}

ALWAYS_INLINE const region_site *find_site(region_stack **stack, uintptr_t pc, uint64_t name_key,
                                           const char *name, size_t bytes) {
  *stack = region_stack_of(arch_thread_pointer());
  const region_site *site = cached_site(*stack, pc, name_key);
  if (site)
    return site;
  site = add_site(pc, name_key, name, bytes);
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
  bytes = name_length(name, bytes);
  const region_site *site = find_site(&stack, opener.pc, hash_bytes(name, bytes) | 1, name, bytes);
  return site ? enter(stack, site, opener) : 0;
}

static void end(nprof_region region) {
  region_stack *stack = region_stack_of(arch_thread_pointer());
  uint32_t depth = (uint32_t)(region & ((1U << DEPTH_BITS) - 1)) - 1;
  if (!stack || depth >= stack->depth || stack->open[depth].serial != region >> DEPTH_BITS)
    return;
  if (stack->depth != depth + 1 && stack->epoch == region_stack_epoch)
    abandon_from(stack, depth + 1);
  stack->depth = depth;
}

const struct nprof_api_v1 regions_api = {sizeof regions_api, begin, begin_named, end};

nprof_region regions_begin_in_r(const char *name) {
  if (!gate_enter())
    return 0;
  nprof_region region = 0;
  region_stack *stack = own_stack();
  if (stack) {
    region_site site = {0};
    name_site(stack, &site, name, SIZE_MAX, 0);
    count_entry(stack, &site);
    open_region opened = {.frame_top = frames_innermost_address((uintptr_t)&site),
                          .environment = frames_innermost_environment(),
                          .opening = site.opening};
    region = site.opening && opened.environment ? push(stack, opened) : 0;
  }
  gate_leave();
  return region;
}

static void next_epoch(void) {
  region_stack_epoch += UINT64_C(1) << 40;
}

void regions_start(void) {
  main_thread_pointer = arch_thread_pointer();
  next_epoch();
}

void regions_count_entries(void) {
  for (uint32_t id = 1; id < table_end(&recorded.regions); id++) {
    uint64_t entries = 0;
    for (size_t i = 0; i < stack_count; i++)
      if (stacks[i]->epoch == region_stack_epoch)
        entries += atomic_load_explicit(&stacks[i]->entries[id], memory_order_relaxed);
    TABLE_ROW(recorded.regions, region_row, id)->entries = entries;
  }
  for (uint32_t id = 1; id < table_end(&recorded.openings); id++)
    if (atomic_exchange(&region_stack_left_open[id], false))
      TABLE_ROW(recorded.openings, opening_row, id)->left_open = true;
}

void regions_stop(void) {
  region_stack *stack = region_stack_of(arch_thread_pointer());
  if (stack && stack->epoch == region_stack_epoch)
    abandon_from(stack, 0);
  regions_count_entries();
  next_epoch();
}

void regions_forget(void) {
  if (stack_count)
    memset(region_stack_slots, 0, sizeof region_stack_slots);
  stack_count = 0;
  next_epoch();
}
