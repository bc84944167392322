// The whole sampler, on native frames alone.
#include "check.h"
#include "control/sampler.h"
#include "record/clock.h"
#include "sampler/trie.h"
#include "unwind/cfi.h"
#include "unwind/places.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static _Atomic bool done;

static void start(bool allow_fine, const char *directory) {
  CHECK(!sampler_start(&(sampler_options){
      .interval_ns = 100 * CLOCK_US, .allow_fine = allow_fine, .directory = directory}));
}

// Also checks that every row refers to rows that exist.
static weights total_of(const recording *r, bool of_main_thread) {
  weights total = {0};
  for (uint32_t id = 1; id < table_end(&r->nodes); id++) {
    const node_row *node = TABLE_ROW(r->nodes, node_row, id);
    CHECK(node->key.parent < id);
    CHECK(word_kind_of(node->key.word) != WORD_PLACE || node->key.word < table_end(&r->places));
  }
  for (uint32_t id = 1; id < table_end(&r->stacks); id++) {
    const stack_row *stack = TABLE_ROW(r->stacks, stack_row, id);
    CHECK(stack->key.thread < table_end(&r->threads) && stack->key.node < table_end(&r->nodes));
    if ((stack->key.thread == r->run->main_thread) != of_main_thread)
      continue;
    total.cpu_ns += stack->weight.cpu_ns;
    total.wait_ns += stack->weight.wait_ns;
  }
  return total;
}

static size_t count_lines(const char *path, const char *text) {
  FILE *file = fopen(path, "r");
  size_t count = 0;
  for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);)
    count += strstr(line, text) != NULL;
  CHECK(!file || fclose(file) == 0);
  return count;
}

static size_t count_descriptors(void) {
  DIR *folder = opendir("/proc/self/fd");
  CHECK(folder);
  size_t count = 0;
  while (readdir(folder))
    count++;
  closedir(folder);
  return count;
}

static void burn_until_done(size_t number) {
  (void)number;
  while (!done) {
    errno = EDOM;
    check_burn(CLOCK_MS);
    CHECK_EQUAL(errno, EDOM);
  }
}

static void burn_briefly(size_t number) {
  check_burn((int64_t)number * 2 * CLOCK_MS);
}

static void cycle(void) {
  CHECK(cfi_init()); // libunwind opens a pipe, once
  size_t descriptors = count_descriptors(), images = count_lines("/proc/self/maps", "/libc");
  for (int i = 0; i < 24; i++) {
    start(i % 2, NULL);
    check_threads(i % 4, burn_briefly, NULL);
    sampler_stop(true);
    total_of(&recorded, true);
    CHECK(table_end(&recorded.threads) > 3);
    sampler_discard();
  }
  CHECK_EQUAL(count_descriptors(), descriptors);
  CHECK_EQUAL(count_lines("/proc/self/timers", "ID:"), 0);
  CHECK_EQUAL(count_lines("/proc/self/maps", "perf_event"), 0);
  CHECK_EQUAL(count_lines("/proc/self/maps", "/libc"), images);
  struct sigaction action;
  CHECK(sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
  done = true;
}

TEST(starting_and_stopping_among_busy_threads_leaves_nothing_behind) {
  check_threads(2, burn_until_done, cycle);
}

static void churn(bool allow_fine) {
  start(allow_fine, NULL);
  for (int i = 0; i < 20; i++)
    check_threads(6, burn_briefly, NULL);
  sampler_stop(true);
  CHECK(total_of(&recorded, false).cpu_ns > 0);
  CHECK(total_of(&recorded, false).cpu_ns <= (uint64_t)recorded.run->cpu_ns);
}

TEST(short_lived_threads_are_sampled_at_ticks) {
  churn(false);
}

TEST(short_lived_threads_are_sampled_finely) {
  churn(true);
}

TEST(work_and_waiting_reach_the_files_of_a_worker) {
  static recording copy;
  start(false, ".");
  check_burn(200 * CLOCK_MS);
  usleep(200000);
  sampler_stop(true);
  sampler_discard();
  CHECK(recording_load(&copy, ".") && copy.run->stopped);
  weights total = total_of(&copy, true);
  CHECK(total.cpu_ns > 0 && total.cpu_ns <= (uint64_t)(copy.run->cpu_ns + copy.run->tick_ns));
  CHECK(total.wait_ns > 100 * CLOCK_MS && total.wait_ns < (uint64_t)copy.run->elapsed_ns);
}

static void call_back(void *library, void (*callee)(int64_t), int64_t time_ns) {
  CHECK(library);
  ((void (*)(void (*)(int64_t), int64_t))dlsym(library, "calls_back"))(callee, time_ns);
}

static void sleep_for(int64_t time_ns) {
  usleep(time_ns / CLOCK_US);
}

// This program's own outer frames are left out, as R's would be.
static void sleep_in_a_library(void) {
  call_back(dlopen(check_fixture("calls-gcc-O2"), RTLD_NOW), sleep_for, 600 * CLOCK_MS);
}

TEST(a_wait_keeps_its_stack_while_another_thread_is_stuck_in_the_cold_path) {
  start(false, NULL);
  check_with_cold_held(50 * CLOCK_MS, sleep_in_a_library);
  sampler_stop(true);
  uint64_t placed_ns = 0;
  for (uint32_t id = 1; id < table_end(&recorded.stacks); id++) {
    const stack_row *stack = TABLE_ROW(recorded.stacks, stack_row, id);
    if (word_kind_of(trie_word(trie_parent(stack->key.node))) == WORD_PLACE)
      placed_ns += stack->weight.wait_ns;
  }
  CHECK(placed_ns > 300 * CLOCK_MS);
}

static void swap_libraries(void) {
  start(true, NULL);
  for (int i = 0; i < 40; i++) {
    void *library = dlopen(check_fixture(i % 2 ? "calls-gcc-O2" : "calls-clang-O0"), RTLD_NOW);
    call_back(library, check_burn, 5 * CLOCK_MS);
    dlclose(library);
  }
  sampler_stop(true);
  done = true;
}

TEST(a_library_that_takes_anothers_addresses_gets_places_of_its_own) {
  check_threads(1, burn_until_done, swap_libraries);
  size_t retired = 0;
  for (uint32_t id = PLACES_UNKNOWN_CODE + 1; id < table_end(&recorded.places); id++) {
    const place_row *place = places_row(id);
    bool live = TABLE_ROW(recorded.modules, module_row, place->module)->live;
    CHECK(live == !(place->key & PLACE_RETIRED));
    retired += !live;
  }
  CHECK(retired > 0);
}
