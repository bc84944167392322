// Draws bytes, and lengthens the stride when recording costs too much. Runs on whichever thread
// allocates.
#include "heap/draw.h"

#include "base/hash.h"
#include "record/clock.h"

// Capturing may take one part in this many of a thread's CPU time. Each record costs as much again
// when it is freed and collected.
enum { TIME_SHARE = 200, MAX_DOUBLINGS = 6 };
_Static_assert(DRAW_MIN_STRIDE_BYTES << MAX_DOUBLINGS == DRAW_MAX_STRIDE_BYTES, "");
#define REPAY_INTERVAL_NS CLOCK_MS
#define DOUBLING_DEBT_NS CLOCK_MS
// More than this is a first sight of some code, or a turn off the processor.
#define MAX_COST_NS (50 * CLOCK_US)

_Thread_local draw_state draw_of_thread;
draw_state draw_of_main;
_Atomic uintptr_t draw_main_thread_pointer;

static void begin_stride(draw_state *d) {
  d->random++;
  size_t drawn = hash_word(hash_word(hash_word(0, d->random), 0), 0) % d->next_stride_bytes;
  d->stride_bytes = d->next_stride_bytes;
  d->before_bytes = d->after_bytes + drawn;
  d->after_bytes = d->stride_bytes - drawn;
}

static void restart(draw_state *d) {
  *d = (draw_state){.next_stride_bytes = DRAW_MIN_STRIDE_BYTES,
                    .random = hash_word(hash_word(0, (uintptr_t)d), clock_now_ns())};
  begin_stride(d);
}

void draw_start(void) {
  draw_main_thread_pointer = arch_thread_pointer();
  restart(&draw_of_main);
}

size_t draw_weigh(size_t bytes) {
  draw_state *d = draw_own();
  if (!d->stride_bytes)
    restart(d);
  // Without the second test, blocks just past a short stride would never let it end.
  if (bytes >= d->stride_bytes && bytes >= d->next_stride_bytes)
    return bytes;
  size_t weight = 0;
  for (; bytes > d->before_bytes; begin_stride(d)) {
    bytes -= d->before_bytes;
    weight += d->stride_bytes;
  }
  d->before_bytes -= bytes;
  return weight;
}

void draw_charge(draw_budget *budget, int64_t began_ns, int64_t ended_ns) {
  // The CPU clock costs a system call.
  if (ended_ns - budget->repaid_at_ns >= REPAY_INTERVAL_NS) {
    int64_t cpu_ns = clock_cpu_ns(0);
    // It goes backwards when the budget passes to a younger thread.
    if (cpu_ns > budget->repaid_at_cpu_ns)
      budget->debt_ns -= (cpu_ns - budget->repaid_at_cpu_ns) / TIME_SHARE;
    budget->repaid_at_ns = ended_ns;
    budget->repaid_at_cpu_ns = cpu_ns;
  }
  int64_t debt_ns = budget->debt_ns > 0 ? budget->debt_ns : 0;
  if (debt_ns < MAX_DOUBLINGS * DOUBLING_DEBT_NS + MAX_COST_NS)
    debt_ns += ended_ns - began_ns < MAX_COST_NS ? ended_ns - began_ns : MAX_COST_NS;
  budget->debt_ns = debt_ns;
  draw_own()->next_stride_bytes = (size_t)DRAW_MIN_STRIDE_BYTES << debt_ns / DOUBLING_DEBT_NS;
}
