// Walks of stacks that are too deep, or are not the thread's own.
#include "check.h"
#include "record/pages.h"
#include "unwind/loader.h"
#include "unwind/modules.h"
#include "unwind/places.h"
#include "unwind/walk.h"

#include <sys/resource.h>
#include <unistd.h>

enum { LIMIT = 64 };

static walk_frame frames[2][LIMIT];
static walker w = {.frames = frames[0], .fresh = frames[1], .limit = LIMIT};

static void start(void) {
  loader_init();
  CHECK(recording_create(&recorded, NULL) && places_start());
  modules_start(0);
  walk_reset(&w, walk_stack_top(gettid()));
}

__attribute__((noinline)) static arch_registers walk_here(void) {
  arch_registers caller = ARCH_CALLER();
  walk_stack(&w, caller, true);
  return caller;
}

__attribute__((noinline)) static void walk_beneath(int depth) {
  if (depth > 0)
    walk_beneath(depth - 1);
  else
    CHECK(walk_here().pc == w.frames[w.count - 1].pc);
  __asm__ volatile(""); // never a tail call
}

TEST(a_stack_past_the_limit_keeps_both_ends) {
  start();
  for (int depth = 0; depth < 5 * LIMIT; depth++) {
    uint64_t cuts = recorded.run->losses[LOSS_DEEP];
    walk_beneath(depth);
    CHECK(w.count <= LIMIT && places_row(w.frames[0].place)->kind == RULE_ROOT);
    size_t gaps = 0;
    for (uint32_t i = 1; i < w.count; i++) {
      gaps += !w.frames[i].place;
      CHECK(w.frames[i].sp <= w.frames[i - 1].sp);
    }
    CHECK_EQUAL(gaps, recorded.run->losses[LOSS_DEEP] - cuts);
    CHECK(gaps ? depth > LIMIT / 2 : depth < LIMIT);
  }
}

static long count_faults(void) {
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt;
}

// As in a coroutine whose stack lies low in a large heap.
static void walk_foreign_stack(size_t number) {
  enum { HEAP_BYTES = 1 << 28 };
  (void)number;
  start();
  arch_registers from = walk_here();
  from.sp = from.fp = (uintptr_t)pages_reserve(HEAP_BYTES);
  long faults = count_faults();
  walk_stack(&w, from, true);
  CHECK(w.count == 2 && !w.frames[0].place && w.frames[1].pc == from.pc);
  CHECK(count_faults() - faults < HEAP_BYTES / PAGES_MIN_BYTES / 8);
  walk_here();
  CHECK(w.frames[0].place);
}

TEST(a_foreign_stack_gives_a_gap_without_a_search_of_the_heap) {
  walk_foreign_stack(0);
  check_threads(1, walk_foreign_stack, NULL);
}
