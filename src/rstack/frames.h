// R's call stack: the list of contexts that Rprof reads. Safe in the handler.
#ifndef NPROF_RSTACK_FRAMES_H
#define NPROF_RSTACK_FRAMES_H

#include "rstack/lines.h"

typedef struct {
  robject function, call, environment;
  lines_cursor at;
  const rcontext *context;
  uintptr_t address; // on the C stack, within the frame that runs it
  uint32_t rsite;    // 0 stands for missing frames
} rframe;

// The last stack read. Its owner supplies the two arrays, each of `limit` frames.
typedef struct {
  rframe *frames; // innermost first; the last stands for the profiled expression itself
  rframe *spare;
  uint32_t count, limit;
} rstack;

// The calls that are under way now are the profile's callers, and no stack will include them. On
// R's main thread, whose stack ends at `stack_top`.
void frames_start(uintptr_t stack_top);
// For a worker. Its callers are those of the profile that it was forked from, which
// frames_inherit() keeps apart from any later profile's; or none.
void frames_start_inherited(uintptr_t stack_top);
void frames_inherit(void);
void frames_forget_inherited(void);
// `sp` is the main thread's stack pointer. See objects.h for `peek`.
void frames_read(rstack *s, uintptr_t sp, bool peek);
// The innermost call's address, or 0. On R's main thread.
uintptr_t frames_innermost_address(uintptr_t sp);
// A number that is the same whenever R is at the same call. Any thread may ask.
uint64_t frames_fingerprint(void);

static inline const rcontext *frames_innermost(void) {
  const rcontext *context = layout.innermost ? *layout.innermost : NULL;
  while (context && !(context->flags & RCONTEXT_FUNCTION))
    context = context->next;
  return context;
}

static inline robject frames_innermost_environment(void) {
  const rcontext *context = frames_innermost();
  return context ? context->environment : 0;
}

#endif
