// Records this process on behalf of another one's profile. On R's main thread, except where said.
//
// That profile owns a directory. Each recording is a new folder in it, named LAUNCHER-PID-XXXXXX.
// The launcher is the process under whose calls the stacks belong, or 0 if they already start at
// the profiled expression.
#ifndef NPROF_CONTROL_WORKERS_H
#define NPROF_CONTROL_WORKERS_H

#include "control/sampler.h"

// Starts a profile of this process's own. Its forks record in `directory`, unless that is NULL. A
// recording for another process gives way until workers_resume(). Returns as sampler_start().
const char *workers_start_own(const sampler_options *options, const char *directory);
// Starts recording for the profile that owns `directory`. Returns as sampler_start().
const char *workers_join(const sampler_options *options, const char *directory, int launcher);
// After a profile of its own: the folder in which it now records, or NULL if it is no worker.
const char *workers_resume(void);
// Ends the recording for another process, if there is one, and marks it as whole.
void workers_leave(void);
bool workers_is_recording(void);

// In the child of any fork, once the parent's sampler is forgotten.
void workers_after_fork(bool was_sampling);
// For the collector. True, with the timers gone, once the profile has removed its directory.
bool workers_notice_end(void);

#endif
