// The signal handler.
#ifndef NPROF_SAMPLER_HANDLER_H
#define NPROF_SAMPLER_HANDLER_H

#include <signal.h>

void handler_take_sample(int signal, siginfo_t *info, void *context);

#endif
