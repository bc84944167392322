// The inline part of arch.h for aarch64. Safe in the handler.
#ifndef NPROF_ARCH_AARCH64_H
#define NPROF_ARCH_AARCH64_H

#include <stdint.h>

enum {
  ARCH_FP = 29,
  ARCH_LR = 30,
  ARCH_SP = 31,
  ARCH_REGISTER_COUNT = 32,
  ARCH_RED_ZONE_BYTES = 0
};

#define ARCH_SIGNS_RETURNS

// A frame record may lie anywhere in its frame, so it does not give the caller's stack pointer.
// clang's __builtin_dwarf_cfa() is only the record's address.
#ifdef __clang__
#define ARCH_ENTRY_SP() __builtin_sponentry()
#else
#define ARCH_ENTRY_SP() __builtin_dwarf_cfa()
#endif

#define ARCH_CALLER()                                                                              \
  ((arch_registers){arch_strip((uintptr_t)__builtin_return_address(0)),                            \
                    (uintptr_t)ARCH_ENTRY_SP(), *(uintptr_t *)__builtin_frame_address(0), NULL})

static inline uintptr_t arch_thread_pointer(void) {
  uintptr_t pointer = 0;
  __asm__("mrs %0, tpidr_el0" : "=r"(pointer));
  return pointer;
}

// xpaclri, which does nothing on a processor that does not sign.
static inline uintptr_t arch_strip(uintptr_t return_address) {
  register uintptr_t lr __asm__("x30") = return_address;
  __asm__("hint #7" : "+r"(lr));
  return lr;
}

#endif
