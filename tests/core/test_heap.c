// The whole sampler with memory on. The allocator behind the hooks is the sanitizer's.
#include "check.h"
#include "control/sampler.h"
#include "heap/draw.h"
#include "heap/hooks.h"
#include "record/clock.h"
#include "record/recording.h"

#include <dlfcn.h>

enum { LARGE_BYTES = DRAW_MAX_STRIDE_BYTES, THREADS = 4, SHARED_BLOCKS = 64 };

static void *(*new_block)(size_t), *(*resize_block)(void *, size_t), (*free_block)(void *);
static _Atomic bool done;

static void load_library(void) {
  void *library = dlopen(check_fixture("blocks"), RTLD_NOW);
  CHECK(library);
  new_block = (void *(*)(size_t))dlsym(library, "blocks_new");
  resize_block = (void *(*)(void *, size_t))dlsym(library, "blocks_resize");
  free_block = (void (*)(void *))dlsym(library, "blocks_free");
}

static void start(bool memory) {
  CHECK(!sampler_start(
      &(sampler_options){.interval_ns = 100 * CLOCK_US, .allow_fine = true, .memory = memory}));
}

// The library's own blocks, without those that the C library makes for threads and files.
static heap_use stop(void) {
  sampler_stop(true);
  heap_use total = {0};
  for (uint32_t id = 1; id < table_end(&recorded.stacks); id++) {
    const stack_row *stack = TABLE_ROW(recorded.stacks, stack_row, id);
    frame_word word = TABLE_ROW(recorded.nodes, node_row, stack->key.node)->key.word;
    if (word_kind_of(word) != WORD_PLACE)
      continue;
    const place_row *place = TABLE_ROW(recorded.places, place_row, word);
    const module_row *module = TABLE_ROW(recorded.modules, module_row, place->module);
    if (!strstr(recording_text(&recorded, module->path), "/blocks.so"))
      continue;
    total.alloc_bytes += stack->heap.alloc_bytes;
    total.held_bytes += stack->heap.held_bytes;
    total.peak_bytes += run_peak_bytes(recorded.run, &stack->heap);
  }
  return total;
}

TEST(large_blocks_and_their_peak_are_exact) {
  load_library();
  void *earlier = new_block(LARGE_BYTES);
  start(true);
  free_block(earlier);
  void *kept = new_block(LARGE_BYTES), *grown = new_block((size_t)2 * LARGE_BYTES);
  free_block(resize_block(grown, (size_t)5 * LARGE_BYTES));
  heap_use use = stop();
  free_block(kept);
  CHECK_EQUAL(use.alloc_bytes, 8 * LARGE_BYTES);
  CHECK_EQUAL(use.peak_bytes, 6 * LARGE_BYTES);
  CHECK_EQUAL(use.held_bytes, LARGE_BYTES);
}

static void allocate_once(void) {
  free_block(new_block(LARGE_BYTES));
}

TEST(a_block_keeps_its_stack_while_another_thread_is_stuck_in_the_cold_path) {
  load_library();
  start(true);
  check_with_cold_held(50 * CLOCK_MS, allocate_once);
  CHECK_EQUAL(stop().alloc_bytes, LARGE_BYTES);
}

TEST(an_allocation_does_not_wait_for_ever_on_a_fork_that_waits_for_it) {
  load_library();
  start(true);
  check_with_cold_held(1000 * CLOCK_S, allocate_once);
  allocate_once();
  CHECK_EQUAL(stop().alloc_bytes, LARGE_BYTES);
}

static void *_Atomic shared[SHARED_BLOCKS];
static _Atomic uint64_t true_bytes;

// Most blocks are resized or freed by another thread than the one that made them.
static void pass_a_block(uint64_t *random) {
  size_t bytes = 1 + check_random(random, (size_t)1 << check_random(random, 18));
  void *_Atomic *slot = &shared[check_random(random, SHARED_BLOCKS)];
  void *block =
      check_random(random, 4) ? new_block(bytes) : resize_block(atomic_exchange(slot, NULL), bytes);
  true_bytes += bytes;
  free_block(atomic_exchange(slot, block));
}

static void pass_blocks(size_t number) {
  uint64_t random = number;
  for (int i = 0; i < 5000; i++)
    pass_a_block(&random);
}

TEST(blocks_that_pass_between_threads_add_up_and_are_all_freed) {
  load_library();
  start(true);
  check_threads(THREADS, pass_blocks, NULL);
  for (size_t i = 0; i < SHARED_BLOCKS; i++)
    free_block(shared[i]);
  heap_use use = stop();
  // Each thread's run of bytes is out by less than a stride at each end.
  CHECK_NEAR(use.alloc_bytes, true_bytes, 2 * THREADS * DRAW_MAX_STRIDE_BYTES);
  CHECK_EQUAL(use.held_bytes, 0);
}

static void pass_blocks_until_done(size_t number) {
  for (uint64_t random = number; !done;)
    pass_a_block(&random);
}

static void cycle(void) {
  for (int i = 0; i < 24; i++) {
    bool memory = i % 3 != 0;
    start(memory);
    for (uint64_t before = true_bytes; true_bytes - before < (uint64_t)16 * LARGE_BYTES;)
      check_burn(CLOCK_MS);
    CHECK_EQUAL(stop().alloc_bytes > 0, memory);
  }
  done = true;
}

TEST(threads_may_allocate_across_each_start_and_stop) {
  load_library();
  check_threads(2, pass_blocks_until_done, cycle);
}

// A program may keep a function's address from a time when it was redirected. Nothing here orders
// this thread before the main one, so TSan sees whatever the hooks share outside the gate.
static void call_hooks_until_done(size_t number) {
  (void)number;
  void *(*allocate)(size_t) = hooks_find("malloc")->replacement;
  void (*release)(void *) = hooks_find("free")->replacement;
  void *(*look_up)(void *, const char *) = hooks_find("dlsym")->replacement;
  while (!done) {
    release(allocate(LARGE_BYTES));
    CHECK(look_up(RTLD_DEFAULT, "getpid"));
  }
}

static void cycle_slowly(void) {
  for (int i = 0; i < 8; i++) {
    check_burn(10 * CLOCK_MS);
    start(true);
    check_burn(2 * CLOCK_MS);
    stop();
  }
  done = true;
}

TEST(the_hooks_may_be_called_between_profiles) {
  start(true);
  stop();
  check_threads(1, call_hooks_until_done, cycle_slowly);
}
