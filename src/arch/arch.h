// What differs between processors. Safe in the handler.
//
// Each processor's header defines, with registers numbered as in DWARF:
//   ARCH_SP, ARCH_FP, ARCH_LR (ARCH_NO_REGISTER if none), ARCH_REGISTER_COUNT
//   ARCH_RED_ZONE_BYTES   how far below the stack pointer a signal leaves the stack alone
//   ARCH_CALLER()         the registers of the enclosing function's caller
//   ARCH_SIGNS_RETURNS    a macro, if return addresses may be signed
//   arch_thread_pointer() an address that no two live threads share
//   arch_strip()          a return address without its signature
#ifndef NPROF_ARCH_ARCH_H
#define NPROF_ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

enum { ARCH_NO_REGISTER = 255 };

typedef struct {
  uintptr_t pc, sp, fp;
  const ucontext_t *context; // the other registers, where a signal saved them; else NULL
} arch_registers;

#if defined(__x86_64__)
#include "arch/x86_64.h"
#else
#include "arch/aarch64.h"
#endif

// Code around one address: bytes from at - before up to at + after may be read.
typedef struct {
  const unsigned char *at;
  size_t before, after;
} arch_code;

// A frame's layout, with the fields of a place_row.
typedef struct {
  uint8_t base_register;
  int32_t base_offset, return_offset, fp_offset;
} arch_frame;

arch_registers arch_interrupted(const ucontext_t *context);
uintptr_t arch_register(const ucontext_t *context, unsigned number);
// Where the kernel put the context, given the stack pointer that its handler returns with.
uintptr_t arch_signal_context(uintptr_t sp);

bool arch_follows_call(arch_code code);
bool arch_returns_from_signal(arch_code code);
bool arch_near_spin_hint(arch_code code);
// The frame at an instruction that has no unwind data, where the code shows it. `entered_bytes` is
// the distance from the start of the OpenBLAS kernel that it lies in, or SIZE_MAX if in none.
bool arch_guess_frame(arch_code code, size_t entered_bytes, arch_frame *frame);
// The frame, where the next few instructions leave no doubt of it and unwind data may be wrong.
bool arch_prove_frame(arch_code code, arch_frame *frame);

// The first function that this one calls, or 0.
uintptr_t arch_first_callee(const unsigned char *function);

void arch_call_on_stack(void *argument, void (*function)(void *), void *stack_top);

#endif
