// Registers and instructions of x86-64. Safe in the handler.
#include "arch/arch.h"

#include <string.h>

enum { RBX = 3, RETURN_BYTES = 8 };

uintptr_t arch_register(const ucontext_t *context, unsigned number) {
  static const unsigned char slots[ARCH_REGISTER_COUNT] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  return (uintptr_t)context->uc_mcontext.gregs[slots[number]];
}

arch_registers arch_interrupted(const ucontext_t *context) {
  return (arch_registers){(uintptr_t)context->uc_mcontext.gregs[REG_RIP],
                          arch_register(context, ARCH_SP), arch_register(context, ARCH_FP),
                          context};
}

uintptr_t arch_signal_context(uintptr_t sp) {
  return sp;
}

// The length of the indirect call (ff /2) that starts here, or 0.
static size_t indirect_call_bytes(const unsigned char *at, size_t available) {
  unsigned mode = at[1] >> 6, operand = at[1] & 7;
  if (at[0] != 0xff || (at[1] >> 3 & 7) != 2)
    return 0;
  if (mode == 3)
    return 2;
  bool indexed = operand == 4;
  if (indexed && available < 3)
    return 0;
  unsigned base = indexed ? at[2] & 7 : operand;
  size_t displacement = mode == 1 ? 1 : (mode == 2 || base == 5) ? 4 : 0;
  return 2 + indexed + displacement;
}

bool arch_follows_call(arch_code code) {
  if (code.before >= 5 && code.at[-5] == 0xe8)
    return true;
  for (size_t bytes = 2; bytes <= 7 && bytes <= code.before; bytes++)
    if (indirect_call_bytes(code.at - bytes, bytes) == bytes)
      return true;
  return false;
}

bool arch_returns_from_signal(arch_code code) {
  static const char restorer[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"; // mov $15,%rax; syscall
  enum { BYTES = sizeof restorer - 1, SYSCALL_AT = 7 };
  return (code.after >= BYTES && memcmp(code.at, restorer, BYTES) == 0) ||
         (code.before >= SYSCALL_AT && code.after >= BYTES - SYSCALL_AT &&
          memcmp(code.at - SYSCALL_AT, restorer, BYTES) == 0);
}

bool arch_near_spin_hint(arch_code code) {
  enum { REACH_BYTES = 24 };
  size_t before = code.before < REACH_BYTES ? code.before : REACH_BYTES;
  size_t after = code.after < REACH_BYTES ? code.after : REACH_BYTES;
  // pause, or the eight nops with which OpenBLAS waits
  return memmem(code.at - before, before + after, "\xf3\x90", 2) ||
         memmem(code.at - before, before + after, "\x90\x90\x90\x90\x90\x90\x90\x90", 8);
}

// Reads the instruction at *at if it is `sub $n,%rsp`.
static bool read_stack_growth(const unsigned char **at, int32_t *bytes) {
  if (memcmp(*at, "\x48\x83\xec", 3) == 0) {
    *bytes = (*at)[3];
    *at += 4;
  } else if (memcmp(*at, "\x48\x81\xec", 3) == 0) {
    memcpy(bytes, *at + 3, sizeof *bytes);
    *at += 7;
  } else {
    return false;
  }
  return true;
}

// A kernel that needs an aligned buffer keeps its frame in another register:
// `mov %rsp,%reg; sub $n,%rsp`. Returns that register once `end` is past the move.
static uint8_t find_base_register(const unsigned char *at, const unsigned char *end) {
  static const uint8_t dwarf_numbers[] = {0, 2, 1, RBX, ARCH_SP, ARCH_FP, 4, 5};
  for (; at + 3 <= end; at++) {
    const unsigned char *next = at + 3;
    int32_t bytes = 0;
    if ((at[0] & 0xfe) == 0x48 && at[1] == 0x89 && (at[2] & 0xf8) == 0xe0 &&
        read_stack_growth(&next, &bytes))
      return at[0] & 1 ? 8 + (at[2] & 7) : dwarf_numbers[at[2] & 7];
  }
  return ARCH_SP;
}

// OpenBLAS's assembly kernels either leave the stack alone, or open with `sub $n,%rsp` and store
// rbx and rbp at the bottom of the frame.
bool arch_guess_frame(arch_code code, size_t entered_bytes, arch_frame *frame) {
  enum { PROLOGUE_BYTES = 256, LONGEST_MATCH_BYTES = 32, MAX_FRAME_BYTES = 1 << 20, RET = 0xc3 };
  if (entered_bytes > code.before || code.after < LONGEST_MATCH_BYTES)
    return false;
  *frame = (arch_frame){ARCH_SP, RETURN_BYTES, -RETURN_BYTES, 0};
  const unsigned char *at = code.at - entered_bytes;
  if (memcmp(at, "\xf3\x0f\x1e\xfa", 4) == 0) // endbr64
    at += 4;
  int32_t bytes = 0;
  if (!read_stack_growth(&at, &bytes) || code.at < at || *code.at == RET)
    return true;
  if (bytes <= 0 || bytes > MAX_FRAME_BYTES)
    return false;

  frame->base_offset += bytes;
  static const char saves[] = "\x48\x89\x1c\x24\x48\x89\x6c\x24\x08"; // rbx at 0, rbp at 8
  if (code.at >= at + sizeof saves - 1 && memcmp(at, saves, sizeof saves - 1) == 0)
    frame->fp_offset = 8 - frame->base_offset;
  frame->base_register =
      find_base_register(at, code.at - at < PROLOGUE_BYTES ? code.at : at + PROLOGUE_BYTES);
  return true;
}

// Compilers describe every instruction of an epilogue on this processor.
bool arch_prove_frame(arch_code code, arch_frame *frame) {
  (void)code, (void)frame;
  return false;
}

// The byte e8 may also lie within another instruction. Read as a call, that leads far away.
uintptr_t arch_first_callee(const unsigned char *function) {
  enum { REACH_BYTES = 48, CALL_BYTES = 5, MAX_DISTANCE_BYTES = 1 << 18 };
  for (const unsigned char *at = function; at && at < function + REACH_BYTES; at++) {
    int32_t distance = 0;
    memcpy(&distance, at + 1, sizeof distance);
    if (*at == 0xe8 && distance > -MAX_DISTANCE_BYTES && distance < MAX_DISTANCE_BYTES)
      return (uintptr_t)at + CALL_BYTES + distance;
  }
  return 0;
}

__asm__(".text\n"
        ".globl arch_call_on_stack\n"
        ".hidden arch_call_on_stack\n"
        ".type arch_call_on_stack, @function\n"
        "arch_call_on_stack:\n"
        "  .cfi_startproc\n"
        "  push %rbp\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset %rbp, -16\n"
        "  mov %rsp, %rbp\n"
        "  .cfi_def_cfa_register %rbp\n"
        "  mov %rdx, %rsp\n"
        "  call *%rsi\n"
        "  leave\n"
        "  .cfi_def_cfa %rsp, 8\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size arch_call_on_stack, . - arch_call_on_stack\n");
