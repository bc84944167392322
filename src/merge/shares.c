// Shares each thread's measured CPU time among its samples. Runs on R's main thread.
#include "merge/shares.h"

#include <math.h>

// Delivering signals, and the timers' drift, take no more than this.
#define OVERHEAD 0.05
// Ticks only estimate kernel time. Beyond this multiple of it, the cause must be something else.
#define MAX_SYSTEM_FACTOR 2.0

static const thread_row *thread_at(const recording *r, uint32_t id) {
  return TABLE_ROW(r->threads, thread_row, id);
}

// A thread's clock goes when it ends, so only a lower bound is known for those that did.
static double known_ns(const thread_row *thread, const thread_share *share) {
  double clock_ns = (double)thread->cpu_ns;
  return thread->final ? clock_ns : fmax(clock_ns, share->sampled_ns + (double)thread->unarmed_ns);
}

// A thread that keeps yielding can slip between the ticks. Unlike one that blocks signals, it was
// sampled at every tick that did catch it, so its samples still speak for all of its time.
static bool missed_no_ticks(const thread_row *thread, const thread_share *share) {
  return thread->final &&
         (double)thread->ticked_ns * (1 - OVERHEAD) <= share->sampled_ns + share->system_ns;
}

static void share_out(const thread_row *thread, thread_share *share, double armed_ns,
                      double slack_ns) {
  bool scales_up = share->system_ns > 0 && missed_no_ticks(thread, share);
  double ticked_ns = fmax((double)thread->ticked_ns, share->system_ns);
  double estimate_ns = share->system_ns * (scales_up ? fmax(armed_ns / ticked_ns, 1) : 1);
  double kernel_ns = fmin(fmax(armed_ns - share->sampled_ns, 0), MAX_SYSTEM_FACTOR * estimate_ns);
  double seen_ns = share->sampled_ns + kernel_ns;
  // A small remainder is the time after the last sample, which is like the time before it.
  if (seen_ns <= 0 || (!scales_up && armed_ns - seen_ns > slack_ns + OVERHEAD * seen_ns)) {
    share->unsampled_ns += armed_ns - seen_ns;
    armed_ns = seen_ns;
  }
  share->sampled_factor = seen_ns > 0 ? armed_ns / seen_ns : 0;
  share->system_factor =
      share->system_ns > 0 ? share->sampled_factor * kernel_ns / share->system_ns : 0;
}

void shares_reconcile(const recording *r, thread_share *shares) {
  const run_row *run = r->run;
  uint32_t end = table_end(&r->threads);
  double rest_ns = (double)run->cpu_ns, ended_count = 0, ended_ns = 0;
  for (uint32_t id = 1; id < end; id++) {
    double used_ns = known_ns(thread_at(r, id), &shares[id]);
    rest_ns -= used_ns;
    ended_count += !thread_at(r, id)->final;
    ended_ns += thread_at(r, id)->final ? 0 : used_ns;
  }
  // A process that is still running, or was killed, last read its clock a moment before its end.
  double excess = run->stopped && rest_ns < 0 && ended_ns > 0 ? fmin(-rest_ns / ended_ns, 1) : 0;
  double tail_ns = ended_count > 0 ? fmax(rest_ns, 0) / ended_count : 0;

  for (uint32_t id = 1; id < end; id++) {
    const thread_row *thread = thread_at(r, id);
    thread_share *share = &shares[id];
    double period_ns = (double)run_period_ns(run, thread->fine);
    double used_ns = known_ns(thread, share);
    if (!thread->final) {
      // After its last sample it ran for less than one period.
      used_ns = used_ns * (1 - excess) + fmin(tail_ns, period_ns);
      rest_ns -= fmin(tail_ns, period_ns);
    }
    share->unsampled_ns = fmin((double)thread->unarmed_ns, used_ns);
    share_out(thread, share, used_ns - share->unsampled_ns, period_ns + 2 * (double)run->tick_ns);
    if (share->sampled_ns + share->system_ns == 0 && used_ns < 2 * period_ns) {
      shares[0].unsampled_ns += share->unsampled_ns;
      share->unsampled_ns = 0;
    }
  }
  shares[0].unsampled_ns += fmax(rest_ns, 0);
  if (shares[0].unsampled_ns < 2 * (double)run_period_ns(run, false))
    shares[0].unsampled_ns = 0;
}
