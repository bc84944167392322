// Totals and the timeline over long runs.
#include "check.h"
#include "record/clock.h"
#include "record/recording.h"
#include "sampler/tally.h"

#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

enum { HOURS = 24, STACKS_AN_HOUR = 64, STACKS = HOURS * STACKS_AN_HOUR };
#define HOUR_NS (3600 * CLOCK_S)

static double peak_megabytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss / 1024;
}

static uint32_t node_of(uint32_t stack) {
  return TABLE_ROW(recorded.stacks, stack_row, stack)->key.node;
}

// Each hour has stacks of its own. The first of them takes a quarter of the time, in a fixed
// rhythm that keeping every second moment would miss.
static void check_timeline(uint32_t threads) {
  double seconds[HOURS] = {0}, in_first_s[HOURS] = {0}, moments[HOURS] = {0};
  uint32_t end = table_end(&recorded.moments);
  CHECK(!recorded.moments.header->overflowed && end > recorded.moments.shape.limit / 4);
  for (uint32_t id = 1; id < end; id++) {
    const moment_row *moment = TABLE_ROW(recorded.moments, moment_row, id);
    int64_t hour = moment->time_ns / HOUR_NS, own = (node_of(moment->stack) - 1) / STACKS_AN_HOUR;
    CHECK(hour < HOURS);
    CHECK(own == hour || own == (moment->time_ns + 4 * CLOCK_S) / HOUR_NS);
    moments[hour]++;
    seconds[hour] += moment->duration_s;
    in_first_s[hour] += node_of(moment->stack) % STACKS_AN_HOUR == 1 ? moment->duration_s : 0;
  }
  for (int hour = 0; hour < HOURS; hour++) {
    CHECK_NEAR(seconds[hour] / threads, 3600, 4);
    // Moments stand between one grain and two apart.
    for (int other = 0; other < HOURS; other++)
      CHECK(moments[hour] <= 2 * moments[other]);
    CHECK_NEAR(in_first_s[hour] / seconds[hour], 0.25, 5 * sqrt(0.25 * 0.75 / moments[hour]));
  }
}

static void simulate_day(uint32_t threads, int64_t period_ns) {
  static uint64_t counts[STACKS + 1];
  double before_mb = peak_megabytes();
  CHECK(recording_create(&recorded, NULL));
  recorded.run->interval_ns = CLOCK_MS;
  for (uint32_t i = 0; i < threads; i++)
    CHECK(table_append(&recorded.threads, &(thread_row){0}, 1));
  tally_start();
  uint64_t turn = 0;
  for (int64_t time_ns = 0; time_ns < HOURS * HOUR_NS; time_ns += period_ns, turn++) {
    uint32_t within = turn % 4 == 1 ? 0 : 1 + hash_word(0, turn) % (STACKS_AN_HOUR - 1);
    uint32_t node = 1 + time_ns / HOUR_NS * STACKS_AN_HOUR + within;
    counts[node]++;
    for (uint32_t thread = 1; thread <= threads; thread++)
      tally_add(&(sample){.time_ns = time_ns + period_ns, .weight_ns = period_ns, .thread = thread},
                node, 0);
  }

  CHECK_EQUAL(table_end(&recorded.stacks) - 1, STACKS * threads);
  for (uint32_t id = 1; id < table_end(&recorded.stacks); id++) {
    const weights *weight = &TABLE_ROW(recorded.stacks, stack_row, id)->weight;
    CHECK_EQUAL(weight->samples, counts[node_of(id)]);
    CHECK_EQUAL(weight->cpu_ns, counts[node_of(id)] * period_ns);
  }
  check_timeline(threads);
  printf("%llu samples took %.1f MB and left %u moments\n", (unsigned long long)turn * threads,
         peak_megabytes() - before_mb, table_end(&recorded.moments) - 1);
  CHECK(peak_megabytes() - before_mb < 100);
}

TEST(a_day_at_1_khz_has_exact_totals_and_an_even_timeline_in_bounded_memory) {
  simulate_day(1, CLOCK_MS);
}

TEST(so_has_a_day_of_threads_that_are_sampled_less_often_than_was_asked) {
  simulate_day(4, 100 * CLOCK_MS);
}
