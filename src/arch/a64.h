// Decodes the aarch64 instructions that steer control. Safe in the handler.
#ifndef NPROF_ARCH_A64_H
#define NPROF_ARCH_A64_H

#include "arch/arch.h"

#include <string.h>

enum { A64_BYTES = 4, A64_UNDEFINED = 0 };

// The instruction `index` places on from the one that holds code.at, or A64_UNDEFINED.
static inline uint32_t a64_at(arch_code code, int64_t index) {
  int64_t offset = index * A64_BYTES - (int64_t)((uintptr_t)code.at % A64_BYTES);
  uint32_t instruction = A64_UNDEFINED;
  if (offset >= -(int64_t)code.before && offset + A64_BYTES <= (int64_t)code.after)
    memcpy(&instruction, code.at + offset, sizeof instruction);
  return instruction;
}

static inline uint32_t a64_field(uint32_t instruction, unsigned low, unsigned bits) {
  return instruction >> low & ((1U << bits) - 1);
}

static inline int64_t a64_signed_field(uint32_t instruction, unsigned low, unsigned bits) {
  int64_t sign = INT64_C(1) << (bits - 1);
  return (a64_field(instruction, low, bits) ^ sign) - sign;
}

static inline bool a64_is_bl(uint32_t instruction) {
  return instruction >> 26 == 0x25;
}

static inline bool a64_is_jump(uint32_t instruction) {
  return instruction >> 26 == 0x05;
}

// bl, blr, and the forms of blr that authenticate.
static inline bool a64_is_call(uint32_t instruction) {
  return a64_is_bl(instruction) || (instruction & 0xfefff000) == 0xd63f0000;
}

// How many instructions on a conditional branch leads, or 0 if this is none.
static inline int64_t a64_conditional_distance(uint32_t instruction) {
  if (instruction >> 24 == 0x54 || (instruction & 0x7e000000) == 0x34000000) // b.cond, cbz, cbnz
    return a64_signed_field(instruction, 5, 19);
  return (instruction & 0x7e000000) == 0x36000000 ? a64_signed_field(instruction, 5, 14) : 0; // tbz
}

#endif
