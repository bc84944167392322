// The lock and the stack of the cold path. Safe in the handler.
#include "record/cold.h"

#include "arch/arch.h"
#include "record/clock.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

// libunwind alone needs 9 KB, more than a thread may have left.
enum { STACK_BYTES = 1 << 17 };
#define MAX_WAIT_NS CLOCK_MS
#define PATIENCE_NS CLOCK_S

_Atomic uint64_t cold_refusals;

static _Alignas(16) char stack[STACK_BYTES];
static _Atomic uintptr_t owner;

static bool try_lock(void) {
  uintptr_t nobody = 0;
  return atomic_compare_exchange_strong(&owner, &nobody, arch_thread_pointer());
}

static bool lock(void) {
  for (int64_t deadline_ns = 0; !try_lock(); sched_yield()) {
    if (!deadline_ns)
      deadline_ns = clock_now_ns() + MAX_WAIT_NS;
    else if (clock_now_ns() > deadline_ns)
      return false;
  }
  return true;
}

bool cold_run(void (*work)(void *), void *argument) {
  int saved_errno = errno;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool forking = owner == arch_thread_pointer();
  bool locked = forking || lock();
  if (locked)
    arch_call_on_stack(argument, work, stack + STACK_BYTES);
  else
    cold_refusals++;
  if (locked && !forking)
    owner = 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  errno = saved_errno;
  return locked;
}

bool cold_should_try(cold_patience *patience) {
  uint64_t before = patience->refusals;
  patience->refusals = cold_refusals;
  if (patience->deadline_ns)
    return patience->refusals != before && clock_now_ns() < patience->deadline_ns;
  patience->deadline_ns = clock_now_ns() + PATIENCE_NS;
  return true;
}

void cold_before_fork(void) {
  while (!try_lock())
    sched_yield();
}

void cold_after_fork(void) {
  owner = 0;
}
