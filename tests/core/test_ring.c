// The queue between handlers and the collector.
#include "check.h"
#include "sampler/ring.h"
#include "sampler/trie.h"

#include <sched.h>

enum { WRITERS = 8, SAMPLES = 20000, MAX_DEPTH = 96, VARIANTS = 16 };

static capture stacks[WRITERS];
static frame_word words[WRITERS][MAX_DEPTH];
static int64_t last_popped[WRITERS];
static _Atomic unsigned finished;
static _Atomic uint64_t pushed, popped;

// A sample's stack follows from its number, so that the reader can tell what it should be.
static uint32_t depth_of(int64_t number) {
  return 1 + hash_word(1, number) % MAX_DEPTH;
}

static frame_word word_of(int64_t number, uint32_t i) {
  uint64_t variant = hash_word(2, number) % VARIANTS;
  return i < 4 * variant ? i : i + MAX_DEPTH * variant;
}

static void push(size_t writer, int64_t number) {
  capture *c = &stacks[writer];
  c->words = words[writer];
  for (c->kept = 0; c->kept < c->count && c->kept < depth_of(number); c->kept++)
    if (c->words[c->kept] != word_of(number, c->kept))
      break;
  for (c->count = 0; c->count < depth_of(number); c->count++)
    c->words[c->count] = word_of(number, c->count);
  ring_push(&(sample){.time_ns = number, .weight_ns = ~number, .thread = writer}, c);
  atomic_fetch_add_explicit(&pushed, 1, memory_order_relaxed);
}

static void drain(void) {
  sample s;
  for (uint32_t node = 0; ring_pop(&s, &node);) {
    CHECK(s.thread < WRITERS && s.weight_ns == ~s.time_ns && s.time_ns > last_popped[s.thread]);
    last_popped[s.thread] = s.time_ns;
    for (uint32_t i = depth_of(s.time_ns); i-- > 0; node = trie_parent(node))
      CHECK(node && trie_word(node) == word_of(s.time_ns, i));
    CHECK_EQUAL(node, 0);
    atomic_fetch_add_explicit(&popped, 1, memory_order_relaxed);
  }
}

// Relaxed counts give TSan no ordering that the ring itself does not provide.
static void write_politely(size_t writer) {
  enum { MAX_QUEUED = 1000 };
  for (int64_t number = 1; number <= SAMPLES; number++) {
    push(writer, number);
    while ((int64_t)(atomic_load_explicit(&pushed, memory_order_relaxed) -
                     atomic_load_explicit(&popped, memory_order_relaxed)) > MAX_QUEUED)
      sched_yield();
  }
  finished++;
}

static void drain_until_finished(void) {
  for (; finished < WRITERS; sched_yield())
    drain();
  drain();
}

TEST(a_ring_with_room_delivers_every_sample_of_many_writers) {
  CHECK(recording_create(&recorded, NULL) && ring_create());
  check_threads(WRITERS, write_politely, drain_until_finished);
  CHECK_EQUAL(recorded.run->losses[LOSS_DROPPED], 0);
  CHECK_EQUAL(popped, WRITERS * SAMPLES);
}

TEST(a_full_ring_counts_drops_and_later_stacks_are_whole) {
  CHECK(recording_create(&recorded, NULL) && ring_create());
  int64_t number = 0;
  for (uint64_t lap = 1; lap <= 3; lap++) {
    while (recorded.run->losses[LOSS_DROPPED] < 10 * lap)
      push(0, ++number);
    drain();
    CHECK_EQUAL(popped + recorded.run->losses[LOSS_DROPPED], number);
  }
}
