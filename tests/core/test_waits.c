// Waiting, with the kernel's account of the main thread made up.
#include "check.h"
#include "record/clock.h"
#include "record/recording.h"
#include "sampler/proc.h"
#include "sampler/tally.h"
#include "sampler/waits.h"

#include <unistd.h>

#define OFF_NS (200 * CLOCK_MS)

static int64_t queued_ns;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
int64_t __wrap_proc_queued_ns(int tid) {
  (void)tid;
  return queued_ns;
}

proc_state __wrap_proc_thread_state(int tid, arch_registers *registers) {
  (void)tid, (void)registers;
  return PROC_RUNNING;
}
// NOLINTEND(bugprone-reserved-identifier)

// The thread is seen off the processor, though not blocked, and then runs for a second to the stop.
static uint64_t wait_ns_at_the_stop(bool was_queued) {
  CHECK(recording_create(&recorded, NULL));
  recorded.run->main_thread = table_append(&recorded.threads, &(thread_row){0}, 1);
  tally_start();
  CHECK(waits_create(getpid(), walk_stack_top(getpid())));
  recorded.run->started_ns = clock_now_ns();
  waits_begin();
  usleep(OFF_NS / CLOCK_US);
  int64_t now_ns = clock_now_ns(), cpu_ns = clock_cpu_ns(0);
  waits_poll();
  queued_ns = was_queued ? clock_now_ns() - recorded.run->started_ns : 0;
  waits_stop(now_ns + CLOCK_S, cpu_ns + CLOCK_S);
  return TABLE_CHECKED_ROW(recorded.stacks, stack_row, 1)->weight.wait_ns;
}

TEST(time_in_the_queue_is_not_waiting_however_late_the_kernel_counts_it) {
  CHECK_EQUAL(wait_ns_at_the_stop(true), 0);
}

TEST(waiting_that_was_never_seen_is_kept) {
  CHECK(wait_ns_at_the_stop(false) > OFF_NS / 2);
}
