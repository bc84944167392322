// One thread's stack as a list of words: native frames, R frames and regions, in order. Safe in
// the handler.
#ifndef NPROF_SAMPLER_CAPTURE_H
#define NPROF_SAMPLER_CAPTURE_H

#include "rstack/frames.h"
#include "unwind/walk.h"

// Deeper stacks lose frames from their middle.
enum {
  CAPTURE_MAIN_NATIVE_FRAMES = 1 << 16,
  CAPTURE_R_FRAMES = 1 << 14,
  CAPTURE_OTHER_NATIVE_FRAMES = 1 << 12
};

typedef struct {
  walker native;
  rstack calls; // its limit is 0 but on R's main thread
  uintptr_t thread_pointer;
  struct region_mark *marks;
  frame_word *words; // outermost first
  uint32_t count;
  uint32_t kept; // how many begin the previous stack too
  void *memory;
  size_t bytes;
  // The collector's: where the previous stack ended in the trie, and how much of it did not fit.
  uint32_t node, depth, unplaced;
} capture;

typedef enum {
  CAPTURE_INTERRUPTED, // by the thread itself, in the handler
  CAPTURE_CALLED,      // by the thread itself, from a return address
  CAPTURE_BLOCKED      // by another thread
} capture_mode;

// Readies it for a thread. All zeros, or one used before, will do.
bool capture_reset(capture *c, bool is_main, uintptr_t stack_top, uintptr_t thread_pointer);
void capture_destroy(capture *c);
void capture_stack(capture *c, arch_registers from, capture_mode mode);

// The last stack never reached the collector, so the next one can share nothing with it.
static inline void capture_discard(capture *c) {
  c->count = 0;
}

// The last stack may be wrong or incomplete, so its R frames must be named afresh too.
static inline void capture_reject(capture *c) {
  c->calls.count = c->count = 0;
}

#endif
