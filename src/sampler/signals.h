// The signal that carries samples. On R's main thread or the collector, one at a time.
#ifndef NPROF_SAMPLER_SIGNALS_H
#define NPROF_SAMPLER_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

// Takes a signal that nobody handles, and returns it; 0 if there is none.
int signals_claim(void (*handler)(int, siginfo_t *, void *));
// Whether another library has since put its own handler in place of ours.
bool signals_were_taken(void);
// Call it once the timers are gone.
void signals_release(void);

#endif
