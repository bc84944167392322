// Records where R's main thread is blocked, without sending it a signal.
#ifndef NPROF_SAMPLER_WAITS_H
#define NPROF_SAMPLER_WAITS_H

#include <stdbool.h>
#include <stdint.h>

// On the main thread.
bool waits_create(int tid, uintptr_t stack_top);
void waits_begin(void);
// Looks at the main thread. True if it has been starting or ending waits, so that another look soon
// is worth its cost. For the collector.
bool waits_poll(void);
// Whether the last look found it blocked.
bool waits_is_blocked(void);
// Accounts for the time since the last look, and frees the memory. `now_ns` is when sampling ended,
// and `cpu_ns` the main thread's clock then.
void waits_stop(int64_t now_ns, int64_t cpu_ns);

#endif
