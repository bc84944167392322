// Captures the stack of an allocation. Runs on whichever thread allocates or frees, and the handler
// may interrupt it.
#include "heap/watch.h"

#include "heap/blocks.h"
#include "heap/draw.h"
#include "record/clock.h"
#include "record/cold.h"
#include "sampler/gate.h"
#include "sampler/threads.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SHARED_SEATS = 256, BRINK_SHARE = 32 };

// A thread takes a seat for one capture, and nearly always finds its last one as it left it. So
// nothing need be done when a thread ends.
typedef struct {
  _Alignas(64) _Atomic bool taken;
  int tid;
  uint32_t thread;
  capture stack;
  draw_budget budget;
} seat;

static seat seats[SHARED_SEATS + 1]; // the last is the main thread's
// Other libraries' fork handlers run before nprof's, and may allocate: only the pid tells in time.
static _Atomic int watched_pid;
// The last of the main thread's stack. R jumps away from an overflow, which must not leave the gate
// or a lock held. So these are read outside the gate, even while a profile starts.
static _Atomic uintptr_t brink_low, brink_bytes;

static _Thread_local struct {
  volatile bool inside; // in case one of the program's signal handlers allocates
  int tid;
} self;

void watch_start(void) {
  memset(seats, 0, sizeof seats);
  struct rlimit limit;
  bool limited = getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  brink_low = limited ? walk_stack_top(getpid()) - limit.rlim_cur : 0;
  brink_bytes = limited ? limit.rlim_cur / BRINK_SHARE : 0;
  self.tid = 0;
  watched_pid = getpid();
}

void watch_stop(void) {
  watched_pid = 0;
  for (size_t i = 0; i <= SHARED_SEATS; i++)
    capture_destroy(&seats[i].stack);
}

bool watch_is_on(void) {
  return watched_pid && watched_pid == getpid();
}

static void leave(void) {
  gate_leave();
  self.inside = false;
}

static bool enter(void) {
  bool at_brink = (uintptr_t)__builtin_frame_address(0) - brink_low < brink_bytes;
  if (at_brink || self.inside || !watch_is_on() || !gate_enter())
    return false;
  self.inside = true;
  // The open gate may be that of a later profile, with no memory.
  if (watched_pid)
    return true;
  leave();
  return false;
}

static seat *take_seat(void) {
  if (arch_thread_pointer() == draw_main_thread_pointer)
    return &seats[SHARED_SEATS];
  for (uint64_t i = hash_word(0, arch_thread_pointer());; i++, sched_yield())
    if (!atomic_exchange(&seats[i % SHARED_SEATS].taken, true))
      return &seats[i % SHARED_SEATS];
}

static bool make_ready(seat *s) {
  if (!self.tid)
    self.tid = (int)syscall(SYS_gettid);
  if (s->tid == self.tid && s->thread)
    return true;
  const thread *t = threads_adopt(self.tid);
  if (t && !t->ready)
    prctl(PR_GET_NAME, threads_row(t)->name);
  s->thread = t ? t->row : 0;
  bool ready = capture_reset(&s->stack, s == &seats[SHARED_SEATS], walk_stack_top(self.tid),
                             arch_thread_pointer());
  s->tid = ready ? self.tid : 0;
  return ready;
}

// One stack may stand for a very large block, so a gap in it is worth waiting to fill.
static bool capture_patiently(seat *s, arch_registers caller) {
  bool ready = false;
  for (cold_patience patience = {0}; cold_should_try(&patience);) {
    if (ready)
      capture_reject(&s->stack);
    ready = make_ready(s);
    if (ready)
      capture_stack(&s->stack, caller, CAPTURE_CALLED);
  }
  return ready;
}

static void record(uintptr_t address, size_t bytes, arch_registers caller) {
  int64_t began_ns = clock_now_ns();
  // The first sight of a library opens its file, and malloc is no place to be cancelled.
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  seat *s = take_seat();
  if (capture_patiently(s, caller)) {
    sample taken = {.kind = SAMPLE_ALLOC, .bytes = bytes, .thread = s->thread};
    taken.fingerprint = frames_fingerprint();
    blocks_add(address, &taken, &s->stack);
  }
  draw_charge(&s->budget, began_ns, clock_now_ns());
  atomic_store_explicit(&s->taken, false, memory_order_release);
  pthread_setcancelstate(cancel_state, NULL);
}

void watch_allocation(uintptr_t address, size_t bytes, arch_registers caller) {
  int saved_errno = errno;
  size_t weight = draw_weigh(bytes);
  if (weight && enter()) {
    record(address, weight, caller);
    leave();
  }
  errno = saved_errno;
}

void watch_free(uintptr_t address, uint64_t serial) {
  int saved_errno = errno;
  if (enter()) {
    blocks_remove(address, serial);
    leave();
  }
  errno = saved_errno;
}
