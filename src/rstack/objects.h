// Raw reads of R objects. Safe in the handler.
//
// R's main thread may read what its own stack refers to. Any other reader passes `peek`: the main
// thread may free an object at any moment, so each read goes through the kernel and gives 0 where
// it would have faulted. Every loop over objects has a bound, for the same reason.
#ifndef NPROF_RSTACK_OBJECTS_H
#define NPROF_RSTACK_OBJECTS_H

#include "record/pages.h"
#include "rstack/layout.h"

// As in Rinternals.h.
enum {
  R_SYMBOL = 1,
  R_PAIR = 2,
  R_CLOSURE = 3,
  R_ENVIRONMENT = 4,
  R_PROMISE = 5,
  R_CALL = 6,
  R_SPECIAL = 7,
  R_BUILTIN = 8,
  R_CHARS = 9,
  R_INTEGERS = 13,
  R_REALS = 14,
  R_STRINGS = 16,
  R_LIST = 19,
  R_BYTECODE = 21,
  R_POINTER = 22
};

static inline uintptr_t object_word(bool peek, uintptr_t address) {
  uintptr_t word = 0;
  if (address < PAGES_MIN_BYTES)
    return 0;
  if (!peek)
    return *(const uintptr_t *)address;
  return pages_peek(&word, address, sizeof word) ? word : 0;
}

// 0 for an ALTREP vector, whose elements only R code can produce.
static inline unsigned object_type(bool peek, robject x) {
  enum { TYPE_BITS = 0x1f, ALTREP_BIT = 0x80 };
  uintptr_t header = object_word(peek, x);
  return header & ALTREP_BIT ? 0 : header & TYPE_BITS;
}

static inline robject object_attributes(bool peek, robject x) {
  return object_word(peek, x + 8);
}

// The three fields of a node that is not a vector, under each of their names.
enum { R_CAR, R_CDR, R_TAG };
enum { R_NAME, R_VALUE, R_INTERNAL };
enum { R_FORMALS, R_BODY, R_SCOPE };
enum { R_FRAME, R_PARENT, R_BUCKETS };
enum { R_CODE, R_CONSTANTS };
enum { R_LENGTH, R_HASH };

static inline robject object_field(bool peek, robject x, uintptr_t field) {
  return object_word(peek, x + 32 + 8 * field);
}

static inline uintptr_t object_data(robject vector) {
  return vector + 48;
}

// 0 unless it is a vector of this type.
static inline size_t object_length(bool peek, robject x, unsigned type) {
  return object_type(peek, x) == type ? object_field(peek, x, R_LENGTH) : 0;
}

// 0 unless it is a vector of this type with such an element.
static inline robject object_element(bool peek, robject x, unsigned type, size_t i) {
  return i < object_length(peek, x, type) ? object_word(peek, object_data(x) + 8 * i) : 0;
}

static inline int32_t object_integer(bool peek, robject x, size_t i) {
  return (int32_t)(object_word(peek, object_data(x) + 8 * (i / 2)) >> (i % 2 * 32));
}

// A closure's code as written, whether or not it has been compiled.
static inline robject object_source(bool peek, robject closure) {
  robject body = object_field(peek, closure, R_BODY);
  if (object_type(peek, body) != R_BYTECODE)
    return body;
  return object_element(peek, object_field(peek, body, R_CONSTANTS), R_LIST, 0);
}

// Each of these gives 0 for "none".
robject object_attribute(bool peek, robject x, robject name);
// The cell of a pairlist that has this tag.
robject object_find_cell(bool peek, robject list, robject tag);
// The cell that binds a symbol in one environment. Its CAR may be an unboxed number.
robject object_binding(bool peek, robject environment, robject symbol);
// What a cell holds, looking through a promise that has been forced.
robject object_cell_value(bool peek, robject cell);
robject object_variable(bool peek, robject environment, robject symbol);
// The name of the package, if the environment is its namespace.
robject object_namespace_name(bool peek, robject environment);

// A hash of a closure's parameters and the start of its code, the same in every process.
uint64_t object_shape(bool peek, robject closure);

// Appends an R string, or a symbol's name, to the recording's text. Only inside cold_run().
void object_add_text(bool peek, robject string);
uint32_t object_text(bool peek, robject string);

#endif
