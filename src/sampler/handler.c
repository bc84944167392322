// Weighs a sample, captures the stack and queues it. This is the handler.
#include "sampler/handler.h"

#include "record/clock.h"
#include "sampler/gate.h"
#include "sampler/ring.h"
#include "sampler/threads.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// Sampling may take a fifth of a thread's time, and may borrow this much ahead, for the first
// samples of a deep stack.
enum { TIME_SHARE = 5 };
#define MAX_DEBT_NS (20 * CLOCK_MS)

// With the fine timer running, a tick adds only what that misses: time in the kernel.
static void weigh_tick(thread *t, sample *s) {
  threads_clocks now = threads_read_clocks(0), last = t->last_tick;
  t->last_tick = now;
  threads_row(t)->cpu_ns = now.cpu_ns - t->start_cpu_ns;
  if (threads_row(t)->fine) {
    s->kind = SAMPLE_SYSTEM;
    s->weight_ns = now.system_ns - last.system_ns;
    return;
  }
  // A long system call holds the signal back, and that time does belong here. After a long run in
  // user mode, the signal was blocked, and the time belongs to code that was never seen.
  int64_t period_ns = run_period_ns(recorded.run, false);
  s->weight_ns = now.user_ns - last.user_ns > 4 * period_ns ? period_ns : now.cpu_ns - last.cpu_ns;
}

static bool make_ready(thread *t) {
  if (!t->ready) {
    prctl(PR_GET_NAME, threads_row(t)->name);
    t->ready = capture_reset(&t->stack, t->row == recorded.run->main_thread, walk_stack_top(t->tid),
                             arch_thread_pointer());
  }
  return t->ready;
}

static void send(thread *t, const sample *s, const ucontext_t *context) {
  if (!make_ready(t))
    return;
  capture_stack(&t->stack, arch_interrupted(context), CAPTURE_INTERRUPTED);
  ring_push(s, &t->stack);
}

// A long while on the wall clock may have been spent off the processor. The CPU clock knows better,
// but costs a system call.
static int64_t cost_ns(const thread *t, int64_t began_ns) {
  int64_t wall_ns = clock_now_ns() - began_ns;
  int64_t most_ns = wall_ns > CLOCK_MS ? clock_cpu_ns(0) - t->last_tick.cpu_ns : wall_ns;
  return wall_ns < most_ns ? wall_ns : most_ns;
}

static void take_sample(thread *t, const siginfo_t *info, const ucontext_t *context) {
  sample s = {.kind = SAMPLE_CPU, .thread = t->row};
  if (info->si_code == SI_TIMER)
    weigh_tick(t, &s);
  else if (info->si_code == POLL_IN)
    s.weight_ns = run_period_ns(recorded.run, true);
  if (s.weight_ns <= 0)
    return;

  s.time_ns = clock_now_ns();
  t->debt_ns -= (s.time_ns - t->last_sample_ns) / TIME_SHARE;
  t->debt_ns = t->debt_ns > 0 ? t->debt_ns : 0;
  t->last_sample_ns = s.time_ns;
  int64_t *owed_ns = &t->owed_ns[s.kind == SAMPLE_SYSTEM];
  *owed_ns += s.weight_ns;
  if (t->debt_ns > MAX_DEBT_NS) {
    recording_count_loss(LOSS_SKIPPED);
    return;
  }
  s.weight_ns = *owed_ns;
  *owed_ns = 0;
  s.fingerprint = frames_fingerprint();
  send(t, &s, context);
  t->debt_ns += cost_ns(t, s.time_ns);
}

void handler_take_sample(int signal, siginfo_t *info, void *context) {
  (void)signal;
  if (!gate_enter())
    return;
  int saved_errno = errno;
  thread *t = threads_find((int)syscall(SYS_gettid));
  if (t && threads_signals_birth(t, info)) {
    sample s = {
        .kind = SAMPLE_BIRTH, .time_ns = clock_now_ns(), .fingerprint = frames_fingerprint()};
    while ((s.thread = threads_add_newborn()))
      send(t, &s, context);
  } else if (t) {
    take_sample(t, info, context);
  }
  errno = saved_errno;
  gate_leave();
}
