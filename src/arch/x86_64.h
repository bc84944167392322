// The inline part of arch.h for x86-64. Safe in the handler.
#ifndef NPROF_ARCH_X86_64_H
#define NPROF_ARCH_X86_64_H

#include <stdint.h>

enum {
  ARCH_FP = 6,
  ARCH_SP = 7,
  ARCH_LR = ARCH_NO_REGISTER,
  ARCH_REGISTER_COUNT = 16,
  ARCH_RED_ZONE_BYTES = 128
};

#define ARCH_CALLER()                                                                              \
  ((arch_registers){(uintptr_t)__builtin_return_address(0),                                        \
                    (uintptr_t)__builtin_frame_address(0) + 16,                                    \
                    *(uintptr_t *)__builtin_frame_address(0), NULL})

static inline uintptr_t arch_thread_pointer(void) {
  uintptr_t pointer = 0;
  __asm__("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

static inline uintptr_t arch_strip(uintptr_t return_address) {
  return return_address;
}

#endif
