// libunwind takes some register numbers as array indices unchecked, divides whatever it is given,
// and follows lengths and branches anywhere. So a program may hold only known operations, each
// within its bounds, and no expression may branch or divide. Safe in the handler.
#include "unwind/cfi_check.h"

#include "unwind/contents.h"

typedef struct {
  const unsigned char *at, *end;
} span;

// An operation's operands are letters: a digit for so many bytes, n for a LEB128 number, r for a
// register that is read, and e for an expression. NULL is an operation that is not allowed.
typedef const char *operand_finder(unsigned code);

// DWARF 5, table 7.29, and those of GNU and Arm.
static const char *instruction_operands(unsigned code) {
  enum { ADVANCE = 1, OFFSET = 2 };
  static const char *const operands[0x40] = {
      [0x00] = "",  [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",
      [0x07] = "n", [0x08] = "n",  [0x09] = "nr", [0x0a] = "",   [0x0b] = "",   [0x0c] = "nn",
      [0x0d] = "n", [0x0e] = "n",  [0x0f] = "e",  [0x10] = "ne", [0x11] = "nn", [0x12] = "nn",
      [0x13] = "n", [0x14] = "nn", [0x15] = "nn", [0x16] = "ne", [0x2c] = "",   [0x2d] = "",
      [0x2e] = "n", [0x2f] = "nn"};
  return code >> 6 == OFFSET ? "n" : code >> 6 >= ADVANCE ? "" : operands[code];
}

// DWARF 5, table 7.9.
static const char *expression_operands(unsigned code) {
  static const struct {
    unsigned char first, last;
    const char *operands;
  } allowed[] = {
      {0x06, 0x06, ""},   // deref
      {0x08, 0x09, "1"},  // const1
      {0x0a, 0x0b, "2"},  // const2
      {0x0c, 0x0d, "4"},  // const4
      {0x0e, 0x0f, "8"},  // const8
      {0x10, 0x11, "n"},  // constu, consts
      {0x12, 0x14, ""},   // dup, drop, over
      {0x1a, 0x1a, ""},   // and
      {0x1c, 0x1c, ""},   // minus
      {0x1e, 0x22, ""},   // mul, neg, not, or, plus
      {0x23, 0x23, "n"},  // plus_uconst
      {0x24, 0x27, ""},   // shifts, xor
      {0x29, 0x2e, ""},   // comparisons
      {0x30, 0x4f, ""},   // lit
      {0x70, 0x8f, "n"},  // breg
      {0x92, 0x92, "rn"}, // bregx
  };
  for (size_t i = 0; i < sizeof allowed / sizeof *allowed; i++)
    if (code >= allowed[i].first && code <= allowed[i].last)
      return allowed[i].operands;
  return NULL;
}

static bool read_number(span *s, uint64_t *number) {
  *number = 0;
  for (unsigned shift = 0; shift < 64 && s->at < s->end; shift += 7) {
    *number |= (uint64_t)(*s->at & 0x7f) << shift;
    if (!(*s->at++ & 0x80))
      return true;
  }
  return false;
}

static bool check_operations(span s, operand_finder *operands_of);

static bool check_operand(span *s, char kind) {
  uint64_t number = (uint64_t)(kind - '0');
  if (kind > '9' && !read_number(s, &number))
    return false;
  if (kind == 'n' || kind == 'r')
    return kind == 'n' || number <= ARCH_REGISTER_COUNT;
  if (number > (uint64_t)(s->end - s->at))
    return false;
  s->at += number;
  return kind != 'e' || check_operations((span){s->at - number, s->at}, expression_operands);
}

static bool check_operation(span *s, operand_finder *operands_of) {
  const char *operand = operands_of(*s->at++);
  while (operand && *operand && check_operand(s, *operand))
    operand++;
  return operand && !*operand;
}

static bool check_operations(span s, operand_finder *operands_of) {
  while (s.at < s.end)
    if (!check_operation(&s, operands_of))
      return false;
  return true;
}

size_t cfi_check_instruction_bytes(arch_code code) {
  span s = {code.at, code.at + code.after};
  return check_operation(&s, instruction_operands) ? (size_t)(s.at - code.at) : code.after;
}

static bool check_range(const module_row *module, uintptr_t start, uintptr_t end) {
  arch_code bytes = contents_at(module, start, 0);
  return start == end ||
         (end - start <= bytes.after &&
          check_operations((span){bytes.at, bytes.at + (end - start)}, instruction_operands));
}

bool cfi_check(const module_row *module, const cfi_program *program) {
  return program->return_column <= ARCH_REGISTER_COUNT &&
         check_range(module, program->common_start, program->common_end) &&
         check_range(module, program->own_start, program->own_end);
}
