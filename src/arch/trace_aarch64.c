// Finds a frame's layout by following the code to a return, and noting what it does to the stack
// pointer and the frame record. This serves for stubs, OpenBLAS's kernels and the vdso, which have
// no unwind data. Safe in the handler.
#include "arch/a64.h"

#include "base/hash.h"

enum { MAX_STEPS = 1 << 14, MAX_EPILOGUE_STEPS = 16, MAX_FRAME_BYTES = 1 << 24 };

// Where a value was when the trace began: in a slot at this offset from the stack pointer, or else
enum { IN_REGISTER = INT32_MIN, UNKNOWN };

// fp or lr, and the last copy of it that the trace has seen stored.
typedef struct {
  int64_t value, copy, copy_slot;
} tracked;

typedef struct {
  int64_t sp; // from where it began
  tracked fp, lr;
} trace;

static tracked *tracked_as(trace *t, uint32_t number) {
  return number == ARCH_FP ? &t->fp : number == ARCH_LR ? &t->lr : NULL;
}

// `slot` is UNKNOWN for anything but a whole word of the stack.
static void transfer(trace *t, uint32_t number, bool loads, int64_t slot) {
  tracked *r = tracked_as(t, number);
  if (r && loads)
    r->value = slot != UNKNOWN && slot == r->copy_slot ? r->copy : slot;
  else if (r && slot != UNKNOWN)
    *r = (tracked){r->value, r->value, slot};
}

static bool follow_memory(trace *t, uint32_t in) {
  bool vector = a64_field(in, 26, 1), on_stack = a64_field(in, 5, 5) == ARCH_SP;
  bool pair = a64_field(in, 27, 3) == 5, single = a64_field(in, 27, 3) == 7;
  uint32_t size = a64_field(in, 30, 2), mode = 0; // 1 moves the base after the access, 3 before
  int64_t offset = UNKNOWN;
  if (pair) {
    mode = a64_field(in, 23, 2);
    offset = a64_signed_field(in, 15, 7) * (4 << (vector ? size : size / 2));
  } else if (single && a64_field(in, 24, 1)) {
    offset = (int64_t)a64_field(in, 10, 12) << size;
  } else if (single && !a64_field(in, 21, 1)) {
    mode = a64_field(in, 10, 2);
    offset = a64_signed_field(in, 12, 9);
  } else if (vector && a64_field(in, 27, 3) == 1 && a64_field(in, 23, 1)) { // ld1, st1 and so on
    mode = 1;
  }

  bool whole = on_stack && offset != UNKNOWN && size == (pair ? 2 : 3);
  int64_t slot = t->sp + (mode == 1 ? 0 : offset);
  bool loads = pair ? a64_field(in, 22, 1) : !single || a64_field(in, 21, 3);
  if (!vector)
    transfer(t, a64_field(in, 0, 5), loads, whole ? slot : UNKNOWN);
  if (!vector && pair)
    transfer(t, a64_field(in, 10, 5), loads, whole ? slot + 8 : UNKNOWN);
  if (mode % 2 == 0)
    return true;
  transfer(t, a64_field(in, 5, 5), true, UNKNOWN);
  t->sp += on_stack ? offset : 0;
  return !on_stack || offset != UNKNOWN;
}

// False if the stack pointer is lost.
static bool follow(trace *t, uint32_t in) {
  if ((in & 0x0a000000) == 0x08000000)
    return follow_memory(t, in);
  if ((in & 0xbf8003ff) == 0x910003ff) { // add or sub sp, sp, #n
    int64_t bytes = (int64_t)a64_field(in, 10, 12) << (12 * a64_field(in, 22, 1));
    t->sp += a64_field(in, 30, 1) ? -bytes : bytes;
    return true;
  }
  bool integer = (in & 0x1c000000) == 0x10000000 || (in & 0x0e000000) == 0x0a000000;
  bool from_vector = (in & 0x5f22fc00) == 0x1e200000 || (in & 0x5f27fc00) == 0x1e260000;
  if (integer || from_vector || in >> 21 == 0x6a9) // or mrs
    transfer(t, a64_field(in, 0, 5), true, UNKNOWN);
  bool may_set_sp = (in & 0x3f800000) == 0x11000000 || (in & 0x3fe00000) == 0x0b200000 ||
                    (in & 0x7f800000) == 0x12000000 ||
                    (in & 0xffa0f800) == 0x04205000; // add or sub, and, addvl
  return !may_set_sp || a64_field(in, 0, 5) != ARCH_SP;
}

static bool is_return(uint32_t in) {
  return in == 0xd65f03c0 || (in & 0xfffffbff) == 0xd65f0bff; // ret, retaa, retab
}

// A stub ends `add x16, x16, #n; br x17`, with perhaps an authentication between the two. The one
// that calls the loader has pushed two words, which the loader pops.
static bool leave_stub(trace *t, arch_code code, int64_t at) {
  int64_t add = at - 1 - ((a64_at(code, at - 1) & 0xffffffbf) == 0xd503219f);
  if (a64_at(code, at) != 0xd61f0220 || (a64_at(code, add) & 0xffc003ff) != 0x91000210)
    return false;
  if (a64_at(code, add - 3) == 0xa9bf7bf0) // stp x16, x30, [sp, #-16]!
    t->sp += 16;
  return true;
}

static bool read_offset(const trace *t, int64_t value, int32_t *offset) {
  *offset = value == IN_REGISTER ? 0 : (int32_t)(value - t->sp);
  return value == IN_REGISTER || (value >= 0 && value < t->sp);
}

// Every path to a return gives the same answer, so branches are chosen at random, and mostly so as
// to leave loops. A trace for `proof` has no choice to make, and no call that may not come back.
static bool trace_to_return(arch_code code, bool proof, arch_frame *frame) {
  trace t = {0, {IN_REGISTER, UNKNOWN, UNKNOWN}, {IN_REGISTER, UNKNOWN, UNKNOWN}};
  int64_t at = 0;
  for (uint32_t step = 0; step < (proof ? MAX_EPILOGUE_STEPS : MAX_STEPS); step++) {
    uint32_t in = a64_at(code, at);
    if (is_return(in) || leave_stub(&t, code, at)) {
      *frame = (arch_frame){ARCH_SP, (int32_t)t.sp, 0, 0};
      return t.sp >= 0 && t.sp <= MAX_FRAME_BYTES &&
             read_offset(&t, t.lr.value, &frame->return_offset) &&
             read_offset(&t, t.fp.value, &frame->fp_offset);
    }
    int64_t distance = a64_conditional_distance(in);
    if (proof && (distance || a64_is_call(in) || in >> 24 == 0xd4))
      return false;
    if (distance)
      at += (hash_word(0, step) % 4 == 0) == (distance < 0) ? distance : 1;
    else if (a64_is_jump(in))
      at += a64_signed_field(in, 0, 26);
    else if (a64_is_call(in))
      t.lr.value = UNKNOWN, at++;
    else if (in >> 16 == 0 || in >> 25 == 0x6b || in >> 21 == 0x6a1 || !follow(&t, in))
      return false; // udf, br or brk
    else
      at++;
  }
  return false;
}

bool arch_guess_frame(arch_code code, size_t entered_bytes, arch_frame *frame) {
  (void)entered_bytes;
  return trace_to_return(code, false, frame);
}

bool arch_prove_frame(arch_code code, arch_frame *frame) {
  return trace_to_return(code, true, frame);
}
