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

enum { MAX_THREADS = REGION_STACK_SLOTS / 2, DEPTH_BITS = 16 };

region_stack_slot region_stack_slots[REGION_STACK_SLOTS];
_Atomic uint64_t region_stack_epoch;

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

static void describe_site(region_site *site, const char *name, size_t bytes, uint32_t place) {
  if (!name || !bytes || !*name)
    name = "(unnamed)", bytes = SIZE_MAX;
  bytes = strnlen(name, bytes < REGIONS_MAX_NAME_BYTES ? bytes : REGIONS_MAX_NAME_BYTES);
  request r = {name, bytes, .region.key = hash_bytes(name, bytes), .opening.key.place = place};
  r.opening.key.region = TABLE_FIND(recorded.regions, region_row, &r.region);
  r.id = TABLE_FIND(recorded.openings, opening_row, &r.opening);
  if (!r.id && (r.opening.key.region || !recorded.regions.header->overflowed))
    run_cold(add_opening, &r);
  site->region = r.opening.key.region;
  site->opening = r.id;
  site->place = *places_row(place);
}

static inline nprof_region push(region_stack *stack, const region_site *site, open_region opened) {
  // Whatever was opened deeper in the stack, or by an earlier frame at this depth, is over.
  uint32_t depth = stack->depth;
  for (; depth > 0; depth--) {
    const open_region *last = &stack->open[depth - 1];
    bool same_frame = last->frame_top == opened.frame_top && opened.return_address;
    if (same_frame && last->opening == site->opening)
      opened.left_open = true;
    else if (last->opening && last->frame_top >= opened.frame_top &&
             !(same_frame && last->return_address != opened.return_address))
      break;
  }
  stack->depth = depth;
  if (depth == REGIONS_MAX_DEPTH) {
    if (gate_enter()) {
      recording_count_loss(LOSS_REGIONS);
      gate_leave();
    }
    return 0;
  }
  opened.opening = site->opening;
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

static inline nprof_region enter(region_stack *stack, const region_site *site,
                                 arch_registers opener) {
  count_entry(stack, site);
  if (!site->opening || !walk_step_live(&site->place, &opener))
    return 0;
  open_region opened = {.frame_top = opener.sp, .return_address = opener.pc};
  if (stack->is_main)
    opened.environment = frames_innermost_environment();
  return push(stack, site, opened);
}

static uint32_t place_of(uintptr_t return_address) {
  uint32_t place = 0;
  while (!(modules_refresh() && (place = places_get(return_address, true))) &&
         !recorded.places.header->overflowed)
    sched_yield();
  return place;
}

// A literal's address means the same until another library loads, or the profile ends.
static inline uint64_t current_stamp(void) {
  return atomic_load_explicit(&region_stack_epoch, memory_order_relaxed) + loader_generation();
}

static inline region_site *cached_site(region_stack *stack, uintptr_t pc) {
  return &stack->sites[hash_word(0, pc) % REGION_STACK_CACHE_SLOTS];
}

__attribute__((noinline)) static nprof_region begin_slowly(const char *name, size_t bytes, int skip,
                                                           bool is_literal, arch_registers opener) {
  if (!gate_enter())
    return 0;
  nprof_region region = 0;
  region_stack *stack = own_stack();
  while (skip > 0 && walk_step_live(places_row(place_of(opener.pc)), &opener))
    skip--;
  if (stack) {
    region_site site = {.pc = opener.pc, .literal = name, .stamp = current_stamp()};
    describe_site(&site, name, bytes, skip ? 0 : place_of(opener.pc));
    if (is_literal)
      *cached_site(stack, opener.pc) = site;
    region = enter(stack, &site, opener);
  }
  gate_leave();
  return region;
}

static nprof_region begin(const char *literal) {
  arch_registers opener = ARCH_CALLER();
  region_stack *stack = region_stack_of(arch_thread_pointer());
  const region_site *site = stack ? cached_site(stack, opener.pc) : NULL;
  if (site && site->pc == opener.pc && site->literal == literal && site->stamp == current_stamp())
    return enter(stack, site, opener);
  return begin_slowly(literal, SIZE_MAX, 0, true, opener);
}

static nprof_region begin_named(const char *name, size_t bytes, int skip) {
  return begin_slowly(name, bytes, skip, false, ARCH_CALLER());
}

static void end(nprof_region region) {
  region_stack *stack = region_stack_of(arch_thread_pointer());
  uint32_t depth = (uint32_t)(region & ((1U << DEPTH_BITS) - 1)) - 1;
  if (stack && depth < stack->depth && stack->open[depth].serial == region >> DEPTH_BITS)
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
    describe_site(&site, name, SIZE_MAX, 0);
    count_entry(stack, &site);
    open_region opened = {.frame_top = frames_innermost_address((uintptr_t)&site),
                          .environment = frames_innermost_environment()};
    region = site.opening && opened.environment ? push(stack, &site, opened) : 0;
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
      entries += atomic_load_explicit(&stacks[i]->entries[id], memory_order_relaxed);
    TABLE_ROW(recorded.regions, region_row, id)->entries = entries;
  }
}

void regions_stop(void) {
  next_epoch();
  regions_count_entries();
  for (size_t i = 0; i < stack_count; i++)
    for (uint32_t id = 0; id < table_end(&recorded.regions); id++)
      stacks[i]->entries[id] = 0;
}

void regions_forget(void) {
  if (stack_count)
    memset(region_stack_slots, 0, sizeof region_stack_slots);
  stack_count = 0;
  next_epoch();
}
