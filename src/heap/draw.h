// Chooses which allocations to record. Runs on whichever thread allocates.
//
// A thread's allocated bytes are cut into strides, and one byte is drawn at random from each, to
// stand for all of it. Every byte has the same chance, so no pattern of allocations can bias the
// result, and a run of them is out by less than a stride at each end. A block as large as a stride
// stays out of the draw, and is recorded at its own size.
#ifndef NPROF_HEAP_DRAW_H
#define NPROF_HEAP_DRAW_H

#include "arch/arch.h"

enum { DRAW_MIN_STRIDE_BYTES = 1 << 12, DRAW_MAX_STRIDE_BYTES = 1 << 18 };

// Every allocation writes to one, so it shares its cache line with nothing that other threads read.
typedef struct {
  _Alignas(64) size_t before_bytes, after_bytes; // still to come, on each side of the drawn byte
  size_t stride_bytes, next_stride_bytes;
  uint64_t random;
} draw_state;

// In a library, thread-local storage costs a call, which the main thread is spared.
extern _Thread_local draw_state draw_of_thread;
extern draw_state draw_of_main;
extern _Atomic uintptr_t draw_main_thread_pointer;

__attribute__((always_inline)) static inline draw_state *draw_own(void) {
  draw_state *own = &draw_of_main;
  if (__builtin_expect(arch_thread_pointer() != draw_main_thread_pointer, 0))
    own = &draw_of_thread;
  // Hides the choice. Otherwise clang reads from both, and then chooses.
  __asm__("" : "+r"(own));
  return own;
}

// True if the block is passed over. Otherwise call draw_weigh().
__attribute__((always_inline)) static inline bool draw_skips(size_t bytes) {
  draw_state *d = draw_own();
  if (bytes >= d->stride_bytes || bytes > d->before_bytes)
    return false;
  d->before_bytes -= bytes;
  return true;
}

// How many bytes the block stands for, which may be none.
size_t draw_weigh(size_t bytes);
// Returns R's main thread, the caller, to the shortest stride.
void draw_start(void);

// What recording has cost, beyond its share of the time. All zeros is nothing.
typedef struct {
  int64_t debt_ns, repaid_at_ns, repaid_at_cpu_ns;
} draw_budget;

// Adds the cost of one record, and sets the thread's next stride to suit.
void draw_charge(draw_budget *budget, int64_t began_ns, int64_t ended_ns);

#endif
