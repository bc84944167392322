// Reconciling samples with the CPU clocks.
#include "check.h"
#include "merge/shares.h"
#include "record/clock.h"

enum { MAX_THREADS = 12 };
#define TICK_NS (4 * CLOCK_MS)

static thread_share shares[MAX_THREADS + 1];

static void start(void) {
  recording_destroy(&recorded);
  CHECK(recording_create(&recorded, NULL));
  *recorded.run = (run_row){.interval_ns = CLOCK_MS, .tick_ns = TICK_NS, .stopped = true};
  memset(shares, 0, sizeof shares);
}

static void add(thread_row row, uint64_t true_ns, uint64_t sampled_ns, uint64_t system_ns) {
  shares[table_append(&recorded.threads, &row, 1)] =
      (thread_share){.sampled_ns = (double)sampled_ns, .system_ns = (double)system_ns};
  recorded.run->cpu_ns += (int64_t)true_ns;
}

static double total_ns(const thread_share *share) {
  CHECK(share->sampled_factor >= 0 && share->system_factor >= 0 && share->unsampled_ns >= 0);
  return share->sampled_ns * share->sampled_factor + share->system_ns * share->system_factor +
         share->unsampled_ns;
}

// Zero, or of any order of size up to `most`.
static uint64_t any_size(uint64_t *seed, uint64_t most) {
  return check_random(seed, 4) ? check_random(seed, (most >> check_random(seed, 12)) + 1) : 0;
}

static void add_any_thread(uint64_t *seed, bool final) {
  uint64_t true_ns = any_size(seed, 10 * CLOCK_S), unarmed_ns = any_size(seed, true_ns);
  uint64_t armed_ns = true_ns - unarmed_ns;
  bool fine = check_random(seed, 2);
  // Samples may overstate the time too.
  uint64_t sampled_ns = armed_ns - any_size(seed, armed_ns) + any_size(seed, armed_ns / 10);
  uint64_t clock_ns = final ? true_ns : true_ns - any_size(seed, armed_ns);
  add((thread_row){.cpu_ns = clock_ns,
                   .unarmed_ns = unarmed_ns,
                   .ticked_ns = (int64_t)(true_ns - any_size(seed, true_ns)),
                   .fine = fine,
                   .final = final},
      true_ns, sampled_ns, fine ? any_size(seed, armed_ns) : 0);
}

TEST(time_is_conserved) {
  for (uint64_t round = 0, seed = 1; round < 3000; round++) {
    start();
    uint32_t count = 1 + check_random(&seed, MAX_THREADS);
    for (uint32_t id = 1; id <= count; id++)
      add_any_thread(&seed, id == 1 || check_random(&seed, 2));
    recorded.run->cpu_ns += (int64_t)any_size(&seed, CLOCK_S);
    shares_reconcile(&recorded, shares);
    double sum_ns = 0;
    for (uint32_t id = 0; id <= count; id++) {
      const thread_row *thread = TABLE_ROW(recorded.threads, thread_row, id);
      sum_ns += total_ns(&shares[id]);
      if (thread->final && shares[id].sampled_ns > 0)
        CHECK_NEAR(total_ns(&shares[id]), thread->cpu_ns, 1);
    }
    // Less than two periods that belong to no thread are too few to show.
    CHECK_NEAR(sum_ns, recorded.run->cpu_ns - TICK_NS, TICK_NS + 1);
  }
}

TEST(time_that_no_sample_saw_is_not_given_to_the_samples) {
  start();
  add((thread_row){.cpu_ns = CLOCK_S, .ticked_ns = CLOCK_S, .final = true}, CLOCK_S, CLOCK_S / 4,
      0);
  shares_reconcile(&recorded, shares);
  CHECK_NEAR(shares[1].sampled_factor, 1, 1e-9);
  CHECK_NEAR(shares[1].unsampled_ns, 0.75 * CLOCK_S, 1);
}

TEST(kernel_time_goes_to_the_stacks_that_ticks_saw_there) {
  start();
  add((thread_row){.cpu_ns = CLOCK_S, .fine = true, .final = true}, CLOCK_S, CLOCK_S / 2,
      CLOCK_S * 2 / 5);
  shares_reconcile(&recorded, shares);
  CHECK_NEAR(shares[1].sampled_factor, 1, 1e-9);
  CHECK_NEAR(shares[1].system_factor, 1.25, 1e-9);
  CHECK_NEAR(shares[1].unsampled_ns, 0, 1);
}

TEST(one_tick_in_the_kernel_does_not_take_all_that_the_fine_timer_missed) {
  start();
  add((thread_row){.cpu_ns = CLOCK_S, .ticked_ns = CLOCK_S, .fine = true, .final = true}, CLOCK_S,
      CLOCK_S - 40 * CLOCK_MS, TICK_NS);
  shares_reconcile(&recorded, shares);
  CHECK(shares[1].system_factor < 2.1);
  CHECK_NEAR(shares[1].unsampled_ns, 0, 1);
}

TEST(a_thread_that_slips_between_the_ticks_keeps_its_time_in_the_kernel) {
  start();
  add((thread_row){.cpu_ns = CLOCK_S, .ticked_ns = CLOCK_S / 20, .fine = true, .final = true},
      CLOCK_S, CLOCK_S / 5, CLOCK_S / 25);
  shares_reconcile(&recorded, shares);
  CHECK_NEAR(shares[1].sampled_factor, 1, 1e-9);
  CHECK_NEAR(shares[1].system_factor, 20, 1e-9);
}

// In step, every tick could fall on the delivery of a fine sample, and be taken for kernel time.
TEST(the_fine_timer_is_not_in_step_with_the_tick) {
  const int64_t delivery_ns = 25 * CLOCK_US, ticks_ns[] = {TICK_NS, 10 * CLOCK_MS};
  const int64_t intervals_ns[] = {500 * CLOCK_US, CLOCK_MS, 2 * CLOCK_MS};
  for (size_t i = 0; i < 6; i++) {
    run_row run = {.interval_ns = intervals_ns[i % 3], .tick_ns = ticks_ns[i / 3]};
    int64_t period_ns = run_period_ns(&run, true), drift_ns = run.tick_ns % period_ns;
    CHECK(drift_ns > delivery_ns && period_ns - drift_ns > delivery_ns);
    CHECK_NEAR(period_ns, run.interval_ns, 0.01 * (double)run.interval_ns);
  }
}
