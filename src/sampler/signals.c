// Chooses, watches and gives back the signal. Runs on R's main thread or the collector.
#include "sampler/signals.h"

#include <stddef.h>

// None of these queues, as a real-time signal would until it killed a thread that blocks it. SIGURG
// comes first since a stray one does nothing. SIGPROF is left to Rprof.
static const int candidates[] = {SIGURG, SIGSTKFLT, SIGPWR, SIGVTALRM};

static int claimed;
static struct sigaction ours, before;

int signals_claim(void (*handler)(int, siginfo_t *, void *)) {
  ours =
      (struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
  // Another handler might jump out of ours, with a lock held.
  sigfillset(&ours.sa_mask);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  bool by_collector = claimed != 0;
  for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
    // A signal that is blocked belongs to whoever collects it with sigwait() or a signalfd.
    claimed = candidates[i];
    if ((by_collector || !sigismember(&blocked, claimed)) &&
        sigaction(claimed, NULL, &before) == 0 && before.sa_handler == SIG_DFL &&
        sigaction(claimed, &ours, NULL) == 0)
      return claimed;
  }
  claimed = 0;
  return 0;
}

bool signals_were_taken(void) {
  struct sigaction now;
  return claimed && sigaction(claimed, NULL, &now) == 0 && now.sa_sigaction != ours.sa_sigaction;
}

void signals_release(void) {
  if (claimed && !signals_were_taken()) {
    // Ignoring a signal discards those that are pending.
    sigaction(claimed, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(claimed, &before, NULL);
  }
  claimed = 0;
}
