// Waiting is measured as elapsed time that the main thread spent neither on a processor nor queued
// for one, and is charged to the stacks at which it is found blocked. Runs on the collector.
#include "sampler/waits.h"

#include "record/clock.h"
#include "record/cold.h"
#include "sampler/anchors.h"
#include "sampler/proc.h"
#include "sampler/tally.h"
#include "sampler/trie.h"

// Interrupts and a virtual machine's host take this share, which is not waiting.
enum { NOISE_PERCENT = 3 };

static struct {
  int tid;
  capture stack;
  int64_t time_ns, cpu_ns, queued_ns; // at the last look
  int64_t owed_ns;                    // waited, and not yet charged
  uint32_t node;                      // where it was blocked at the last look, or 0
  uint64_t fingerprint;
  bool joining;
} main_thread;

bool waits_create(int tid, uintptr_t stack_top) {
  memset(&main_thread, 0, sizeof main_thread);
  main_thread.tid = tid;
  return capture_reset(&main_thread.stack, true, stack_top, arch_thread_pointer());
}

void waits_begin(void) {
  main_thread.queued_ns = proc_queued_ns(main_thread.tid);
  main_thread.time_ns = clock_now_ns();
  main_thread.cpu_ns = clock_cpu_ns(main_thread.tid);
}

// The kernel counts time in the queue only once the thread has run again.
static void deduct_queueing(void) {
  int64_t queued_ns = proc_queued_ns(main_thread.tid);
  if (queued_ns <= main_thread.queued_ns)
    return;
  main_thread.owed_ns -= queued_ns - main_thread.queued_ns;
  main_thread.queued_ns = queued_ns;
  if (main_thread.owed_ns < 0)
    main_thread.owed_ns = 0;
}

// False if the thread has simply been running.
static bool measure(int64_t now_ns, int64_t cpu_ns) {
  int64_t elapsed_ns = now_ns - main_thread.time_ns;
  int64_t off_ns = elapsed_ns - (cpu_ns - main_thread.cpu_ns);
  bool has_run = cpu_ns != main_thread.cpu_ns;
  main_thread.time_ns = now_ns;
  main_thread.cpu_ns = cpu_ns;
  if (100 * off_ns <= NOISE_PERCENT * elapsed_ns)
    return false;
  main_thread.owed_ns += off_ns;
  if (has_run)
    deduct_queueing();
  return true;
}

static void charge(uint32_t node) {
  sample s = {.time_ns = main_thread.time_ns,
              .weight_ns = main_thread.owed_ns,
              .thread = recorded.run->main_thread,
              .kind = SAMPLE_WAIT};
  tally_add(&s, trie_child(node, word_make(WORD_MARKER, MARKER_WAIT)), 0);
  main_thread.owed_ns = 0;
}

// The node of the blocked thread's stack, or 0.
static uint32_t find_blocked(void) {
  arch_registers registers;
  proc_state state = proc_thread_state(main_thread.tid, &registers);
  if (state == PROC_UNKNOWN)
    recording_count_loss(LOSS_NO_PROC);
  if (state == PROC_UNKNOWN || state == PROC_RUNNING)
    return 0;
  capture *stack = &main_thread.stack;
  uint64_t refusals = cold_refusals;
  capture_stack(stack, registers, CAPTURE_BLOCKED);
  uint64_t fingerprint = frames_fingerprint();
  // If its clock has moved, it woke while its stack was being read. Those reads come first.
  atomic_thread_fence(memory_order_acquire);
  // One stack stands for the whole wait, so a gap in it is worth another look.
  if (clock_cpu_ns(main_thread.tid) != main_thread.cpu_ns || cold_refusals != refusals) {
    capture_reject(stack);
    return 0;
  }
  trie_rewind(stack, stack->kept);
  for (uint32_t i = stack->kept; i < stack->count; i++)
    trie_extend(stack, stack->words[i]);
  main_thread.fingerprint = fingerprint;
  main_thread.joining = state == PROC_BLOCKED_ON_THREAD;
  return trie_end(stack);
}

bool waits_poll(void) {
  int64_t cpu_ns = clock_cpu_ns(main_thread.tid);
  uint32_t before = main_thread.node;
  bool unmoved = before && cpu_ns == main_thread.cpu_ns;
  bool was_off = measure(clock_now_ns(), cpu_ns);
  if (!unmoved)
    main_thread.node = was_off ? find_blocked() : 0;
  if (main_thread.node)
    anchors_see_main(main_thread.time_ns, main_thread.fingerprint, main_thread.node,
                     main_thread.joining);
  if (main_thread.node || before)
    charge(main_thread.node ? main_thread.node : before);
  return !unmoved && (main_thread.node || before);
}

bool waits_is_blocked(void) {
  return main_thread.node != 0;
}

void waits_stop(int64_t now_ns, int64_t cpu_ns) {
  if (now_ns > main_thread.time_ns) {
    if (!measure(now_ns, cpu_ns) && main_thread.owed_ns)
      deduct_queueing();
    int64_t noise_ns = (now_ns - recorded.run->started_ns) * NOISE_PERCENT / 100;
    if (main_thread.node)
      charge(main_thread.node);
    else if (main_thread.owed_ns > noise_ns + recorded.run->tick_ns)
      charge(trie_child(0, word_make(WORD_MARKER, MARKER_UNSAMPLED)));
  }
  capture_destroy(&main_thread.stack);
}
