// Regions, through the table that nprof.h calls.
#include "check.h"
#include "control/sampler.h"
#include "record/clock.h"
#include "sampler/regions.h"
#include "sampler/trie.h"

#include <dlfcn.h>
#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

enum { THREADS = 4, ENTRIES = 20000 };

static const struct nprof_api_v1 *const api = &regions_api;
static _Atomic bool done;

static void start(void) {
  CHECK(!sampler_start(&(sampler_options){.interval_ns = CLOCK_MS, .allow_fine = true}));
}

static uint64_t entries_of(const char *name) {
  for (uint32_t id = 1; id < table_end(&recorded.regions); id++) {
    const region_row *region = TABLE_ROW(recorded.regions, region_row, id);
    if (strcmp(recording_text(&recorded, region->name), name) == 0)
      return region->entries;
  }
  return 0;
}

static void enter_often(size_t number) {
  (void)number;
  for (int i = 0; i < ENTRIES; i++) {
    nprof_region outer = api->begin("outer");
    api->end(api->begin_named("inner and more", strlen("inner"), 0));
    api->end(outer);
  }
}

TEST(entries_on_many_threads_are_counted_exactly_in_each_profile) {
  for (int i = 0; i < 2; i++) {
    start();
    check_threads(THREADS, enter_often, NULL);
    sampler_stop(true);
    CHECK_EQUAL(entries_of("outer"), THREADS * ENTRIES);
    CHECK_EQUAL(entries_of("inner"), THREADS * ENTRIES);
  }
}

static void enter_until_done(size_t number) {
  (void)number;
  while (!done)
    api->end(api->begin("busy"));
}

static void cycle(void) {
  for (int i = 0; i < 16; i++) {
    start();
    check_burn(2 * CLOCK_MS);
    sampler_stop(true);
    sampler_discard();
  }
  done = true;
}

TEST(a_client_that_is_caught_by_the_stop_comes_to_no_harm) {
  start(); // until then, no client has the table
  sampler_stop(true);
  check_threads(2, enter_until_done, cycle);
}

__attribute__((noinline)) static void enter_once(void) {
  api->end(api->begin("once"));
}

TEST(a_region_does_not_wait_for_ever_on_a_fork_that_waits_for_it) {
  start();
  api->end(api->begin("first"));
  check_with_cold_held(1000 * CLOCK_S, enter_once);
  enter_once();
  sampler_stop(true);
  CHECK_EQUAL(entries_of("once"), 1);
}

__attribute__((noinline)) static void nest(int levels) {
  nprof_region region = api->begin("nested");
  if (levels > 1)
    nest(levels - 1);
  api->end(region);
}

TEST(regions_past_the_limits_are_reported) {
  start();
  nest(REGIONS_MAX_DEPTH + 10);
  for (int i = 0; i < RECORDING_MAX_REGIONS + 10; i++) {
    char name[16];
    api->end(api->begin_named(name, snprintf(name, sizeof name, "%d", i), 0));
  }
  sampler_stop(true);
  CHECK_EQUAL(entries_of("nested"), REGIONS_MAX_DEPTH + 10);
  CHECK_EQUAL(recorded.run->losses[LOSS_REGIONS], 10);
  CHECK(recorded.regions.header->overflowed && entries_of("0") == 1);
}

// How many regions a sample taken here would show.
__attribute__((noinline)) static uint32_t count_open(void) {
  capture stack = {0};
  CHECK(capture_reset(&stack, false, walk_stack_top(getpid()), arch_thread_pointer()));
  uint32_t count = 0;
  do // while the collector holds the cold path
    capture_stack(&stack, ARCH_CALLER(), CAPTURE_CALLED);
  while (!stack.native.revision);
  for (uint32_t i = 0; i < stack.count; i++)
    count += word_kind_of(stack.words[i]) == WORD_OPENING;
  capture_destroy(&stack);
  return count;
}

static jmp_buf escape;

__attribute__((noinline)) static void open_and_jump(void) {
  api->begin("skipped");
  CHECK_EQUAL(count_open(), 2);
  longjmp(escape, 1);
}

TEST(a_region_is_over_once_a_jump_has_left_its_frame) {
  start();
  volatile nprof_region outer = api->begin("outer");
  if (!setjmp(escape))
    open_and_jump();
  CHECK_EQUAL(count_open(), 1);
  api->end(outer);
  CHECK_EQUAL(count_open(), 0);
  sampler_stop(true);
}

// Meeting a library whose file has gone makes a system call fail.
TEST(opening_a_region_keeps_errno) {
  start();
  CHECK(symlink(check_fixture("calls-gcc-O2"), "gone.so") == 0);
  CHECK(dlopen("./gone.so", RTLD_NOW) && unlink("gone.so") == 0);
  errno = EDOM;
  api->end(api->begin("first"));
  CHECK_EQUAL(errno, EDOM);
  sampler_stop(true);
}
