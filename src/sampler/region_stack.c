// Makes each thread's stack of regions, and gathers their counts. Never runs in the handler.
#include "sampler/region_stack.h"

#include "record/cold.h"
#include "record/pages.h"

enum { MAX_THREADS = REGION_STACK_SLOTS / 2 };

region_stack_slot region_stack_slots[REGION_STACK_SLOTS];
_Atomic uint64_t region_stack_epoch;
_Atomic bool region_stack_left_open[RECORDING_MAX_OPENINGS];

static region_stack *stacks[MAX_THREADS];
static _Atomic size_t stack_count;
static uintptr_t main_thread_pointer;

// Counts must be exact, and this is not the handler, so it can wait for the cold path.
void region_stack_run_cold(void (*work)(void *), void *argument) {
  for (cold_patience patience = {0}; cold_should_try(&patience);)
    if (cold_run(work, argument))
      return;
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

bool region_stack_on_main_thread(void) {
  return arch_thread_pointer() == main_thread_pointer;
}

region_stack *region_stack_own(void) {
  if (!region_stack_of(arch_thread_pointer()))
    region_stack_run_cold(add_stack, NULL);
  region_stack *stack = region_stack_of(arch_thread_pointer());
  if (stack && stack->epoch != region_stack_epoch) {
    stack->depth = 0;
    // Only the owner clears these: it may still have been counting when the last profile stopped.
    for (uint32_t id = 0; id < stack->entries_end; id++)
      atomic_store_explicit(&stack->entries[id], 0, memory_order_relaxed);
    stack->is_main = region_stack_on_main_thread();
    stack->epoch = region_stack_epoch;
  }
  return stack;
}

void region_stack_abandon_from(region_stack *stack, uint32_t depth) {
  for (uint32_t i = depth; i < stack->depth; i++)
    region_stack_abandon(&stack->open[i]);
  stack->depth = depth;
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
    region_stack_abandon_from(stack, 0);
  regions_count_entries();
  next_epoch();
}

void regions_forget(void) {
  if (stack_count)
    memset(region_stack_slots, 0, sizeof region_stack_slots);
  stack_count = 0;
  next_epoch();
}
