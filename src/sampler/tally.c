// Adds samples to their stacks and to the timeline. Runs on the collector.
#include "sampler/tally.h"

#include "record/clock.h"
#include "record/recording.h"
#include "sampler/peak.h"

// A thread's moments that start closer together than this become one.
static int64_t grain_ns;
static uint64_t random_state;

void tally_start(void) {
  grain_ns = 0;
  random_state = 1;
}

static double next_random(void) {
  return (double)(hash_word(hash_word(0, ++random_state), 0) >> 11) * 0x1p-53;
}

static stack_row *stack_at(uint32_t id) {
  return TABLE_ROW(recorded.stacks, stack_row, id);
}

static uint32_t *open_moment(uint32_t stack) {
  thread_row *thread = TABLE_ROW(recorded.threads, thread_row, stack_at(stack)->key.thread);
  return &thread->open_moments[stack_at(stack)->weight.wait_ns > 0];
}

// A merged moment shows one of its stacks, chosen in proportion to their time.
static bool merge_moment(const moment_row *moment) {
  uint32_t id = *open_moment(moment->stack);
  moment_row *open = TABLE_ROW(recorded.moments, moment_row, id);
  int64_t since_ns = moment->time_ns - open->time_ns;
  bool continues = open->stack == moment->stack && stack_at(open->stack)->weight.wait_ns &&
                   (double)(since_ns - CLOCK_MS) < (double)open->duration_s * CLOCK_S;
  if (!id || (!continues && (!grain_ns || since_ns >= grain_ns)))
    return false;
  open->duration_s += moment->duration_s;
  if (next_random() * open->duration_s < moment->duration_s)
    open->stack = moment->stack;
  return true;
}

static void place_moment(moment_row moment) {
  if (!merge_moment(&moment))
    *open_moment(moment.stack) = table_append(&recorded.moments, &moment, 1);
}

static void thin_timeline(void) {
  grain_ns = 2 * (grain_ns ? grain_ns : recorded.run->interval_ns);
  for (uint32_t id = 1; id < table_end(&recorded.threads); id++) {
    thread_row *thread = TABLE_ROW(recorded.threads, thread_row, id);
    thread->open_moments[0] = thread->open_moments[1] = 0;
  }
  uint32_t end = atomic_exchange(&recorded.moments.header->end, 1);
  for (uint32_t id = 1; id < end; id++)
    place_moment(*TABLE_ROW(recorded.moments, moment_row, id));
}

static uint32_t find_stack(stack_row *row) {
  uint32_t id = TABLE_FIND(recorded.stacks, stack_row, row);
  return id ? id : table_intern(&recorded.stacks, row);
}

// Time that finds no room here is still on its thread's clock, and ends up as <unsampled>.
void tally_add(const sample *s, uint32_t node, uint32_t anchor) {
  uint32_t id = node ? find_stack(&(stack_row){.key = {s->thread, node, anchor}}) : 0;
  if (s->kind == SAMPLE_FREE)
    peak_free(s->block);
  if (s->kind == SAMPLE_ALLOC && id)
    peak_allocate(s->block, id, s->bytes);
  if (!id || s->kind == SAMPLE_ALLOC || s->weight_ns <= 0)
    return;
  weights *weight = &stack_at(id)->weight;
  weight->samples++;
  *(s->kind == SAMPLE_CPU      ? &weight->cpu_ns
    : s->kind == SAMPLE_SYSTEM ? &weight->system_ns
                               : &weight->wait_ns) += s->weight_ns;

  while (table_end(&recorded.moments) == recorded.moments.shape.limit && grain_ns < INT64_MAX / 4)
    thin_timeline();
  int64_t began_ns = s->time_ns - s->weight_ns - recorded.run->started_ns;
  place_moment((moment_row){began_ns > 0 ? began_ns : 0, id, (float)s->weight_ns / CLOCK_S});
}
