// Registers and instructions of aarch64. Safe in the handler.
#include "arch/a64.h"

#include <signal.h>

uintptr_t arch_register(const ucontext_t *context, unsigned number) {
  return number == ARCH_SP ? context->uc_mcontext.sp : context->uc_mcontext.regs[number];
}

arch_registers arch_interrupted(const ucontext_t *context) {
  return (arch_registers){context->uc_mcontext.pc, arch_register(context, ARCH_SP),
                          arch_register(context, ARCH_FP), context};
}

uintptr_t arch_signal_context(uintptr_t sp) {
  return sp + sizeof(siginfo_t);
}

bool arch_follows_call(arch_code code) {
  return (uintptr_t)code.at % A64_BYTES == 0 && a64_is_call(a64_at(code, -1));
}

bool arch_returns_from_signal(arch_code code) {
  const uint32_t mov = 0xd2801168, svc = 0xd4000001; // mov x8, #139; svc #0
  int first = a64_at(code, 0) == svc ? -1 : 0;
  return a64_at(code, first) == mov && a64_at(code, first + 1) == svc;
}

// Whether these instructions only count, and test memory at addresses that they never change.
static bool only_polls(arch_code code, int64_t first, int64_t last) {
  uint32_t bases = 0, written = 0; // sets of registers
  for (int64_t i = first; i <= last; i++) {
    uint32_t in = a64_at(code, i);
    bool loads = (in & 0xbfc00000) == 0xb9400000 || (in & 0xbffffc00) == 0x88dffc00; // ldr, ldar
    bool counts = (in & 0x7ffffc00) == 0x11000400;                                   // add #1
    bool compares = (in & 0x7f80001f) == 0x7100001f || (in & 0x7f00001f) == 0x6b00001f;
    if (loads)
      bases |= 1U << a64_field(in, 5, 5);
    if (loads || counts)
      written |= 1U << a64_field(in, 0, 5);
    else if (!compares && !a64_conditional_distance(in))
      return false;
  }
  return bases && !(bases & written);
}

// libgomp has no hint for this processor, and spins in a bare loop.
bool arch_near_spin_hint(arch_code code) {
  enum { REACH = 6 };
  const uint32_t yield = 0xd503203f, wfe = 0xd503205f, isb = 0xd5033fdf;
  for (int64_t i = -REACH; i <= REACH; i++) {
    uint32_t in = a64_at(code, i);
    if (in == yield || in == wfe || in == isb)
      return true;
    bool jumps = a64_is_jump(in);
    int64_t distance = jumps ? a64_signed_field(in, 0, 26) : a64_conditional_distance(in);
    bool loops_around = i >= 0 && distance < 0 && i + distance <= 0 && distance >= -REACH;
    if (loops_around && only_polls(code, i + distance, i - jumps))
      return true;
  }
  return false;
}

uintptr_t arch_first_callee(const unsigned char *function) {
  enum { REACH = 16 };
  arch_code code = {function, 0, function ? (size_t)REACH * A64_BYTES : 0};
  for (int64_t i = 0; i < REACH; i++)
    if (a64_is_bl(a64_at(code, i)))
      return (uintptr_t)function + (i + a64_signed_field(a64_at(code, i), 0, 26)) * A64_BYTES;
  return 0;
}

__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl arch_call_on_stack\n"
        ".hidden arch_call_on_stack\n"
        ".type arch_call_on_stack, %function\n"
        "arch_call_on_stack:\n"
        "  .cfi_startproc\n"
        "  stp x29, x30, [sp, #-16]!\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset x29, -16\n"
        "  .cfi_offset x30, -8\n"
        "  mov x29, sp\n"
        "  .cfi_def_cfa_register x29\n"
        "  mov sp, x2\n"
        "  blr x1\n"
        "  mov sp, x29\n"
        "  ldp x29, x30, [sp], #16\n"
        "  .cfi_def_cfa sp, 0\n"
        "  .cfi_restore x29\n"
        "  .cfi_restore x30\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size arch_call_on_stack, . - arch_call_on_stack\n"
        ".popsection\n");
