// The regions that each thread has open.
#ifndef NPROF_SAMPLER_REGIONS_H
#define NPROF_SAMPLER_REGIONS_H

#include "sampler/capture.h"

#define NPROF_ABI_ONLY_
#include <nprof.h>

enum { REGIONS_MAX_DEPTH = 256, REGIONS_MAX_NAME_BYTES = 1023 };

// What nprof.h calls, on any thread.
extern const struct nprof_api_v1 regions_api;
// Opens a region that belongs to the innermost R call. On R's main thread.
nprof_region regions_begin_in_r(const char *name);

// On R's main thread. Regions left open by an earlier profile are forgotten.
void regions_start(void);
void regions_stop(void);
// In a forked child, which has none of the threads' memory.
void regions_forget(void);
// Reopens, in a child that has begun to record, the regions that were open before the fork.
void regions_before_fork(void);
void regions_inherit(void);
// Adds up the threads' counts into the recording. The collector calls it too.
void regions_count_entries(void);

struct region_mark {
  const void *after; // the walk_frame or rframe that opened it
  uint32_t opening;
};

// Writes the regions that the captured stack still holds to c->marks, outermost first, and returns
// how many. Safe in the handler.
uint32_t regions_mark(const capture *c, capture_mode mode);

#endif
