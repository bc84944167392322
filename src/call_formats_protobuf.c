// Encodes the rows of a table as Protocol Buffers messages. Runs on R's main thread.
#include "call_checks.h"

#include <stdint.h>
#include <string.h>

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, MAX_FIELD = 15 };

// With no `bytes`, only counts: a message is measured, and then written.
typedef struct {
  Rbyte *bytes;
  size_t count;
} sink;

static void put_varint(sink *out, uint64_t value) {
  do {
    if (out->bytes)
      out->bytes[out->count] = (Rbyte)((value & 0x7F) | (value > 0x7F ? 0x80 : 0));
    out->count++;
  } while (value >>= 7);
}

// NA and what is negative become 0, the format's "absent".
static uint64_t whole_number(double value) {
  return value >= 0x1p63 ? INT64_MAX : value > 0 ? (uint64_t)(value + 0.5) : 0;
}

static void put_tag(sink *out, int field, int wire_type) {
  put_varint(out, (uint64_t)(field << 3 | wire_type));
}

static void put_bytes(sink *out, int field, const void *bytes, size_t count) {
  put_tag(out, field, WIRE_BYTES);
  put_varint(out, count);
  if (out->bytes && count > 0)
    memcpy(out->bytes + out->count, bytes, count);
  out->count += count;
}

static void put_numbers(sink *out, SEXP numbers) {
  const double *values = REAL(numbers);
  for (R_xlen_t i = 0, count = XLENGTH(numbers); i < count; i++)
    put_varint(out, whole_number(values[i]));
}

static void put_cell(sink *out, int field, SEXP cell) {
  if (TYPEOF(cell) == RAWSXP) {
    put_bytes(out, field, RAW(cell), (size_t)XLENGTH(cell));
  } else if (TYPEOF(cell) == REALSXP) {
    sink packed = {0};
    put_numbers(&packed, cell);
    put_tag(out, field, WIRE_BYTES);
    put_varint(out, packed.count);
    put_numbers(out, cell);
  } else if (TYPEOF(cell) == STRSXP) {
    for (R_xlen_t i = 0; i < XLENGTH(cell); i++)
      put_bytes(out, field, CHAR(STRING_ELT(cell, i)), (size_t)LENGTH(STRING_ELT(cell, i)));
  } else {
    for (R_xlen_t i = 0; i < Rf_xlength(cell); i++)
      put_cell(out, field, VECTOR_ELT(cell, i));
  }
}

static void put_row(sink *out, SEXP columns, const int *fields, int row) {
  for (int i = 0; i < LENGTH(columns); i++) {
    SEXP column = VECTOR_ELT(columns, i);
    if (TYPEOF(column) == VECSXP) {
      put_cell(out, fields[i], VECTOR_ELT(column, row));
    } else if (whole_number(REAL(column)[row]) > 0) {
      put_tag(out, fields[i], WIRE_VARINT);
      put_varint(out, whole_number(REAL(column)[row]));
    }
  }
}

// A column is doubles, for an integer field, or a list. Each cell of a list is a message's bytes,
// doubles to pack, repeated strings, or a list of repeated messages.
SEXP call_protobuf_messages(SEXP columns, SEXP field_numbers) {
  const int *fields = checked_integers(field_numbers, checked_length(columns), 1, MAX_FIELD);
  int rows = checked_length(VECTOR_ELT(columns, 0));
  for (int i = 0; i < LENGTH(columns); i++)
    if (checked_length(VECTOR_ELT(columns, i)) != rows)
      Rf_error("The fields of a message differ in length.");
  SEXP messages = PROTECT(Rf_allocVector(VECSXP, rows));
  for (int row = 0; row < rows; row++) {
    sink size = {0};
    put_row(&size, columns, fields, row);
    SEXP message = SET_VECTOR_ELT(messages, row, Rf_allocVector(RAWSXP, (R_xlen_t)size.count));
    put_row(&(sink){RAW(message), 0}, columns, fields, row);
  }
  UNPROTECT(1);
  return messages;
}
