// Reads R's contexts, and gives each an address on the C stack. Safe in the handler.
#include "rstack/frames.h"

#include "base/middle.h"
#include "record/recording.h"
#include "rstack/objects.h"
#include "rstack/sites.h"

enum { CALLER_SLOTS = 1024, MAX_CALLERS = CALLER_SLOTS / 4, MAX_CONTEXTS = 1 << 22 };

typedef struct {
  robject environment, function;
} caller;

static caller own[CALLER_SLOTS], inherited[CALLER_SLOTS];
static const caller *callers = own;
static uintptr_t main_stack_top;

static const caller *caller_slot(const rcontext *context) {
  for (uint64_t i = hash_word(0, context->environment);; i++) {
    const caller *slot = &callers[i % CALLER_SLOTS];
    if (!slot->environment ||
        (slot->environment == context->environment && slot->function == context->function))
      return slot;
  }
}

// eval() can open a context on any environment, so only a closure's identifies a call.
static bool is_closure_call(const rcontext *context) {
  return context->flags & RCONTEXT_FUNCTION && object_type(false, context->function) == R_CLOSURE;
}

void frames_start(uintptr_t stack_top) {
  main_stack_top = stack_top;
  callers = memset(own, 0, sizeof own);
  size_t count = 0;
  for (const rcontext *context = layout.innermost ? *layout.innermost : NULL;
       context && count < MAX_CALLERS; context = context->next) {
    if (!is_closure_call(context))
      continue;
    if (count++ == 0)
      lines_ignore_file_of(context->function);
    own[caller_slot(context) - own] = (caller){context->environment, context->function};
  }
}

void frames_start_inherited(uintptr_t stack_top) {
  main_stack_top = stack_top;
  callers = inherited;
}

void frames_inherit(void) {
  memcpy(inherited, own, sizeof own);
}

void frames_forget_inherited(void) {
  memset(inherited, 0, sizeof inherited);
}

static bool on_c_stack(uintptr_t address, uintptr_t sp) {
  return address >= sp && address < main_stack_top - sizeof address;
}

// From R 4.4, byte code calls byte code within one C frame, and the context is on R's node stack.
// It then points at the pc, a local variable of that frame.
static uintptr_t address_of(const rcontext *at, const rcontext *context, uintptr_t sp) {
  return on_c_stack((uintptr_t)at, sp) ? (uintptr_t)at : context->pc_address;
}

static lines_cursor make_cursor(robject srcref, robject bytecode, uintptr_t pc_address,
                                uintptr_t sp) {
  if (srcref != layout.in_bytecode)
    return (lines_cursor){srcref, 0, 0};
  if (!layout.bytecode || !on_c_stack(pc_address, sp))
    return (lines_cursor){0};
  return (lines_cursor){srcref, bytecode, *(const volatile uintptr_t *)pc_address};
}

static lines_cursor current_cursor(uintptr_t sp) {
  if (!layout.srcref)
    return (lines_cursor){0};
  if (!layout.bytecode)
    return make_cursor(*layout.srcref, 0, 0, sp);
  return make_cursor(*layout.srcref, *layout.bytecode, *layout.pc_address, sp);
}

// Where the context's caller was when it made the call.
static lines_cursor saved_cursor(const rcontext *context, uintptr_t sp) {
  robject srcref = layout.srcref ? context->rest[layout.srcref_index] : 0;
  if (layout.saves_pc && srcref == layout.in_bytecode)
    return (lines_cursor){srcref, context->bytecode, context->rest[0]};
  return make_cursor(srcref, context->bytecode, context->pc_address, sp);
}

static uint32_t list_frames(rframe *frames, uint32_t limit, uintptr_t sp, bool peek) {
  rframe top = {.address = UINTPTR_MAX, .at = current_cursor(sp)};
  uint32_t count = 0;
  rcontext copy;
  const rcontext *at = layout.innermost ? *layout.innermost : NULL, *context = NULL;
  for (uint32_t steps = 0; at && steps < MAX_CONTEXTS; at = context->next, steps++) {
    context = peek ? &copy : at;
    if (peek && !pages_peek(&copy, (uintptr_t)at, sizeof copy))
      break;
    if (!(context->flags & RCONTEXT_FUNCTION)) {
      // Around a foreign call, the interpreter moves the position into a context and clears it.
      if (!top.at.srcref)
        top.at = saved_cursor(context, sp);
      continue;
    }
    if (caller_slot(context)->environment) {
      top.address = address_of(at, context, sp);
      top.environment = context->environment;
      break;
    }
    if (count == limit - 1) {
      rframe *gap = middle_drop(frames, &count, sizeof *gap);
      *gap = (rframe){.address = gap->address};
      recording_count_loss(LOSS_DEEP);
    }
    frames[count++] = (rframe){context->function,
                               context->call,
                               context->environment,
                               top.at,
                               at,
                               address_of(at, context, sp),
                               0};
    top.at = saved_cursor(context, sp);
  }
  frames[count] = top;
  return count + 1;
}

static bool same_frame(const rframe *a, const rframe *b) {
  return a->environment == b->environment && a->function == b->function && a->call == b->call &&
         a->at.srcref == b->at.srcref && a->at.bytecode == b->at.bytecode && a->at.pc == b->at.pc &&
         a->address == b->address;
}

void frames_read(rstack *s, uintptr_t sp, bool peek) {
  rframe *old = s->frames, *frames = s->spare;
  uint32_t count = list_frames(frames, s->limit, sp, peek);
  for (uint32_t depth = 1; depth <= count; depth++) {
    rframe *frame = &frames[count - depth];
    if (depth <= s->count && old[s->count - depth].rsite &&
        same_frame(frame, &old[s->count - depth])) {
      frame->rsite = old[s->count - depth].rsite;
    } else if (frame->function || depth == 1) {
      frame->rsite = sites_get(peek, frame);
    }
  }
  s->frames = frames;
  s->spare = old;
  s->count = count;
}

uintptr_t frames_innermost_address(uintptr_t sp) {
  const rcontext *context = frames_innermost();
  return context ? address_of(context, context, sp) : 0;
}

// The innermost context may be stale by the time it is read, but its memory is always there.
__attribute__((no_sanitize("address", "thread"))) uint64_t frames_fingerprint(void) {
  if (!layout.innermost)
    return 1;
  const volatile rcontext *context = *layout.innermost;
  uint64_t hash = hash_word(hash_word(0, (uintptr_t)context), context->function);
  hash = hash_word(hash, context->bytecode);
  if (layout.srcref)
    hash = hash_word(hash_word(hash, *layout.srcref), context->rest[layout.srcref_index]);
  uintptr_t pc_address = layout.bytecode ? *layout.pc_address : 0;
  return pc_address ? hash_word(hash, *(const volatile uintptr_t *)pc_address) : hash;
}
