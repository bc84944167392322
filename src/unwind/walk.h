// Walks a native stack with cached rules, reusing the part that the last walk shares with it. Safe
// in the handler.
#ifndef NPROF_UNWIND_WALK_H
#define NPROF_UNWIND_WALK_H

#include "arch/arch.h"
#include "record/rows.h"

typedef struct {
  uintptr_t pc, sp, fp;
  int32_t return_slot, fp_slot; // where the caller's pc and fp were read, from sp
  uint32_t place;               // 0 stands for missing frames
} walk_frame;

// One thread's last stack. Its owner supplies the two arrays, each of `limit` frames.
typedef struct {
  walk_frame *frames; // outermost first
  walk_frame *fresh;
  uint32_t count, limit;
  uint32_t reused;                // how many of `frames` the last walk left as they were
  uint64_t revision;              // of the modules, if `frames` reached the root; else 0
  uintptr_t stack_low, stack_top; // known to be readable
} walker;

// Starts over, for the thread whose stack ends at `stack_top`.
void walk_reset(walker *w, uintptr_t stack_top);
// The top of the calling thread's stack.
uintptr_t walk_stack_top(int tid);
void walk_stack(walker *w, arch_registers from, bool pc_is_return);

// Keeps only the innermost frame, of a walk that has been shown to be false.
void walk_reject(walker *w);

// The top of frame i, which is its caller's stack pointer.
static inline uintptr_t walk_frame_top(const walker *w, uint32_t i) {
  return w->frames[i ? i - 1 : 0].sp;
}

// Steps to the caller of a function that is running normally on this thread, so needs no bounds.
static inline bool walk_step_live(const place_row *place, arch_registers *r) {
  uintptr_t base = (place->base_register == ARCH_SP ? r->sp : r->fp) + place->base_offset;
  if (place->kind == RULE_REALIGNED) {
    base = *(uintptr_t *)base;
    r->fp = *(uintptr_t *)r->fp;
  } else if (place->kind != RULE_PLAIN ||
             (place->base_register != ARCH_SP && place->base_register != ARCH_FP)) {
    return false;
  } else if (place->fp_offset) {
    r->fp = *(uintptr_t *)(base + place->fp_offset);
  }
  r->pc = arch_strip(*(uintptr_t *)(base + place->return_offset));
  r->sp = base;
  return true;
}

#endif
