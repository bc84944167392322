// Puts other threads' samples under the call on the main thread that set them to work. For the
// collector.
#ifndef NPROF_SAMPLER_ANCHORS_H
#define NPROF_SAMPLER_ANCHORS_H

#include "sampler/ring.h"

bool anchors_start(void);
// Tallies what is still held back, and frees the memory.
void anchors_stop(void);

// The main thread was seen at this node; `joining` if it was blocked on another thread.
void anchors_see_main(int64_t time_ns, uint64_t fingerprint, uint32_t node, bool joining);
void anchors_see_birth(uint32_t thread, uint32_t node);
// Holds a sample back until the main thread is next seen, then tallies it.
void anchors_add(const sample *s, uint32_t node);

#endif
