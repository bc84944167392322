// Follows the total. A new peak only bumps a count: each stack notes what it held then just before
// it next changes. Runs on the collector.
#include "sampler/peak.h"

#include "record/pages.h"
#include "record/recording.h"

typedef struct {
  uint64_t bytes;
  uint32_t stack;
} holding;

static struct {
  uint64_t total_bytes, highest_bytes;
  holding by_block[PEAK_MAX_BLOCKS];
} * state;

bool peak_create(void) {
  state = pages_reserve(sizeof *state);
  return state != NULL;
}

void peak_destroy(void) {
  pages_release(state, sizeof *state);
  state = NULL;
}

static heap_use *about_to_change(uint32_t stack) {
  heap_use *use = &TABLE_ROW(recorded.stacks, stack_row, stack)->heap;
  use->peak_bytes = run_peak_bytes(recorded.run, use);
  use->peak_number = recorded.run->peak_count;
  return use;
}

void peak_allocate(uint32_t block, uint32_t stack, uint64_t bytes) {
  heap_use *use = about_to_change(stack);
  use->alloc_bytes += bytes;
  if (!block)
    return;
  state->by_block[block] = (holding){bytes, stack};
  use->held_bytes += bytes;
  state->total_bytes += bytes;
  if (state->total_bytes > state->highest_bytes) {
    state->highest_bytes = state->total_bytes;
    recorded.run->peak_count++;
  }
}

void peak_free(uint32_t block) {
  holding *held = &state->by_block[block];
  if (!held->stack)
    return;
  about_to_change(held->stack)->held_bytes -= held->bytes;
  state->total_bytes -= held->bytes;
  *held = (holding){0};
}
