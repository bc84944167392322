// Walks a native stack with cached rules. Every read is within the thread's own stack. Safe in the
// handler.
#include "unwind/walk.h"

#include "base/middle.h"
#include "record/pages.h"
#include "unwind/modules.h"
#include "unwind/places.h"

#include <pthread.h>
#include <unistd.h>

extern void *__libc_stack_end; // NOLINT(bugprone-reserved-identifier): the loader exports it

enum { NO_SLOT = INT32_MIN, MAX_STEPS = 1 << 22 };

typedef struct {
  uintptr_t low, top;
} bounds;

// glibc keeps a thread's descriptor at the top of its stack.
uintptr_t walk_stack_top(int tid) {
  return tid == getpid() ? (uintptr_t)__libc_stack_end : (uintptr_t)pthread_self();
}

void walk_reset(walker *w, uintptr_t stack_top) {
  w->count = 0;
  w->revision = 0;
  w->stack_low = w->stack_top = stack_top;
}

// Code may run on a stack of its own making. The thread's is the one with no hole up to its top.
static bounds find_bounds(walker *w, uintptr_t sp) {
  uintptr_t first_page = sp & -(uintptr_t)PAGES_MIN_BYTES;
  char byte = 0;
  if (first_page < w->stack_low && pages_have_hole(first_page, w->stack_low))
    return (bounds){0};
  // Downwards, to stop at the thread's guard page: from below, the way may lead through gigabytes.
  while (first_page < w->stack_low) {
    uintptr_t page = (w->stack_low - 1) & -(uintptr_t)PAGES_MIN_BYTES;
    if (!pages_peek(&byte, page, 1))
      return (bounds){0};
    w->stack_low = page;
  }
  uintptr_t low = sp - ARCH_RED_ZONE_BYTES;
  return (bounds){low > w->stack_low ? low : w->stack_low, w->stack_top};
}

static bool within(bounds b, uintptr_t address, size_t bytes) {
  return address >= b.low && address <= b.top && bytes <= b.top - address && address % 8 == 0;
}

// Other frames' padding is none of a sanitizer's business.
__attribute__((no_sanitize("address", "thread"))) static inline uintptr_t load(uintptr_t address) {
  return *(const uintptr_t *)address;
}

// The innermost of the last walk's frames from which every slot out to the root is unchanged. These
// loads do not depend on each other, as a walk's do, so their cache misses overlap.
static uint32_t unchanged_frames(const walker *w, uintptr_t sp) {
  uint32_t i = 1;
  for (; i < w->count; i++) {
    const walk_frame *frame = &w->frames[i], *caller = frame - 1;
    if (frame->sp < sp || frame->return_slot == NO_SLOT ||
        arch_strip(load(frame->sp + frame->return_slot)) != caller->pc ||
        (frame->fp_slot != NO_SLOT && load(frame->sp + frame->fp_slot) != caller->fp))
      break;
  }
  return i;
}

static bool step_over_signal(bounds b, arch_registers *r) {
  uintptr_t context = arch_signal_context(r->sp), sp = r->sp;
  if (!within(b, context, offsetof(ucontext_t, uc_mcontext) + sizeof(mcontext_t)))
    return false;
  *r = arch_interrupted((const ucontext_t *)context);
  return r->sp > sp;
}

// Moves `r` to the caller, and notes in `frame` which slots that took.
static inline bool step(const place_row *place, bounds b, arch_registers *r, walk_frame *frame) {
  uintptr_t base = place->base_offset;
  if (place->base_register == ARCH_SP)
    base += r->sp;
  else if (place->base_register == ARCH_FP)
    base += r->fp;
  else if (r->context)
    base += arch_register(r->context, place->base_register);
  else
    return false;

  uintptr_t fp_slot = place->fp_offset ? base + place->fp_offset : 0;
  if (place->kind == RULE_REALIGNED) {
    if (!within(b, base, sizeof base))
      return false;
    base = load(base);
    fp_slot = r->fp;
  }
  uintptr_t return_slot = base + place->return_offset;
  if (place->return_offset ? base <= r->sp || !within(b, return_slot, sizeof base)
                           : base < r->sp || !r->context)
    return false;
  if (fp_slot && !within(b, fp_slot, sizeof base))
    return false;

  if (place->kind == RULE_PLAIN && place->return_offset && base - r->sp < INT32_MAX) {
    frame->return_slot = (int32_t)(return_slot - r->sp);
    frame->fp_slot = fp_slot ? (int32_t)(fp_slot - r->sp) : NO_SLOT;
  }
  uintptr_t pc = place->return_offset ? load(return_slot) : arch_register(r->context, ARCH_LR);
  *r = (arch_registers){arch_strip(pc), base, fp_slot ? load(fp_slot) : r->fp, NULL};
  return true;
}

static walk_frame gap_at(uintptr_t sp) {
  return (walk_frame){.sp = sp, .return_slot = NO_SLOT};
}

void walk_reject(walker *w) {
  w->frames[1] = w->frames[w->count - 1];
  w->frames[0] = gap_at(w->frames[1].sp + 1);
  w->count = 2;
  w->reused = 0;
  w->revision = 0;
}

void walk_stack(walker *w, arch_registers r, bool pc_is_return) {
  uint64_t revision = modules_refresh();
  bounds b = find_bounds(w, r.sp);
  uint32_t known = revision && revision == w->revision && b.top ? unchanged_frames(w, r.sp) : 0;
  // A walk that fails may have gone wrong earlier, onto return addresses left by old calls. It
  // keeps only the frames up to the first doubtful step.
  uint32_t count = 0, proven_count = UINT32_MAX;
  bool whole = false, cut = false;

  for (uint32_t steps = 0; revision && steps < MAX_STEPS; steps++) {
    while (known && w->frames[known - 1].sp < r.sp)
      known--;
    const walk_frame *old = &w->frames[known ? known - 1 : 0];
    if (known && old->sp == r.sp && old->pc == r.pc && old->fp == r.fp && pc_is_return &&
        place_is_return(places_row(old->place)) && known + count < w->limit) {
      whole = true;
      break;
    }

    uint32_t id = places_get(r.pc, pc_is_return);
    const place_row *place = places_row(id);
    if (place->kind == RULE_FALSE)
      proven_count = 1;
    if (!id || place->kind == RULE_FALSE || (pc_is_return && id == PLACES_UNKNOWN_CODE))
      break;
    if (count == w->limit - 1) {
      walk_frame *gap = middle_drop(w->fresh, &count, sizeof *gap);
      *gap = gap_at(gap->sp);
      cut = true;
    }
    walk_frame *frame = &w->fresh[count++];
    *frame = (walk_frame){r.pc, r.sp, r.fp, NO_SLOT, NO_SLOT, id};
    if ((place->kind == RULE_GUESS || place->base_register == ARCH_FP) && count < proven_count)
      proven_count = count;
    if (place->kind == RULE_ROOT) {
      whole = true;
      known = 0;
      break;
    }
    pc_is_return = place->kind != RULE_SIGNAL;
    if (place->kind == RULE_NONE ||
        !(pc_is_return ? step(place, b, &r, frame) : step_over_signal(b, &r)))
      break;
  }

  if (!whole) {
    known = 0;
    count = count < proven_count ? count : proven_count;
    w->fresh[count] = gap_at(count ? w->fresh[count - 1].sp + 1 : r.sp);
    count++;
  }
  if (cut)
    recording_count_loss(LOSS_DEEP);
  for (uint32_t i = 0; i < count; i++)
    w->frames[known + i] = w->fresh[count - 1 - i];
  w->reused = known;
  w->count = known + count;
  w->revision = whole && !cut ? revision : 0;
}
