// Turns a fault while reading a file into a failed call. Runs on R's main thread.
#include "symbols/guard.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

enum { FAULT_COUNT = 4 };
static const int faults[FAULT_COUNT] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
static struct sigaction displaced[FAULT_COUNT];
static sigjmp_buf escape;
static pthread_t guarded;

void guard_abandon(void) {
  siglongjmp(escape, 1);
}

static void restore_handlers(void) {
  for (int i = 0; i < FAULT_COUNT; i++)
    sigaction(faults[i], &displaced[i], NULL);
}

static void on_fault(int signal) {
  if (pthread_equal(pthread_self(), guarded))
    guard_abandon();
  // Another thread's fault goes to whoever would have had it. A bad instruction repeats by itself.
  restore_handlers();
  if (signal == SIGABRT)
    (void)raise(signal);
}

bool guard_run(void (*work)(void *), void *data) {
  // With SA_NODEFER the signal mask never changes, so the jump need not restore it.
  struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_NODEFER | SA_ONSTACK};
  guarded = pthread_self();
  if (sigsetjmp(escape, 0)) {
    restore_handlers();
    return false;
  }
  for (int i = 0; i < FAULT_COUNT; i++)
    sigaction(faults[i], &action, &displaced[i]);
  work(data);
  restore_handlers();
  return true;
}
