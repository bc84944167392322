// Raw reads of R's lists, environments and strings. Safe in the handler.
#include "rstack/objects.h"

#include "record/recording.h"

enum { MAX_LIST_CELLS = 4096, MAX_SHAPE_NODES = 256, MAX_STRING_BYTES = 1 << 22 };
// From this bit up, the header of a cell or a promise says that its value is a bare number.
enum { UNBOXED_SHIFT = 48 };

robject object_find_cell(bool peek, robject list, robject tag) {
  for (int i = 0; list && list != layout.nil && i < MAX_LIST_CELLS; i++) {
    if (object_field(peek, list, R_TAG) == tag)
      return list;
    list = object_field(peek, list, R_CDR);
  }
  return 0;
}

robject object_attribute(bool peek, robject x, robject name) {
  return object_field(peek, object_find_cell(peek, object_attributes(peek, x), name), R_CAR);
}

robject object_binding(bool peek, robject environment, robject symbol) {
  if (object_type(peek, environment) != R_ENVIRONMENT)
    return 0;
  robject buckets = object_field(peek, environment, R_BUCKETS);
  if (buckets == layout.nil)
    return object_find_cell(peek, object_field(peek, environment, R_FRAME), symbol);
  size_t count = object_length(peek, buckets, R_LIST);
  size_t hash = object_field(peek, object_field(peek, symbol, R_NAME), R_HASH);
  return count ? object_find_cell(peek, object_element(peek, buckets, R_LIST, hash % count), symbol)
               : 0;
}

static robject forced(bool peek, robject value) {
  if (object_type(peek, value) != R_PROMISE)
    return value;
  return object_word(peek, value) >> UNBOXED_SHIFT ? 0 : object_field(peek, value, R_CAR);
}

robject object_cell_value(bool peek, robject cell) {
  enum { ACTIVE_BIT = 1 << 23 };
  uintptr_t header = object_word(peek, cell);
  if (header >> UNBOXED_SHIFT || header & ACTIVE_BIT)
    return 0;
  return forced(peek, object_field(peek, cell, R_CAR));
}

robject object_variable(bool peek, robject environment, robject symbol) {
  if (environment == layout.base || environment == layout.base_namespace)
    return forced(peek, object_field(peek, symbol, R_VALUE));
  return object_cell_value(peek, object_binding(peek, environment, symbol));
}

robject object_namespace_name(bool peek, robject environment) {
  robject about = object_variable(peek, environment, layout.symbol.namespace);
  return object_element(peek, object_variable(peek, about, layout.symbol.spec), R_STRINGS, 0);
}

// A symbol's name carries R's hash of its letters.
static uint64_t hash_leaf(bool peek, robject x, unsigned type) {
  if (type == R_SYMBOL)
    return object_field(peek, object_field(peek, x, R_NAME), R_HASH);
  if (type == R_REALS)
    return object_element(peek, x, R_REALS, 0);
  if (type == R_INTEGERS && object_length(peek, x, R_INTEGERS) == 1)
    return (uint32_t)object_integer(peek, x, 0);
  robject string = object_element(peek, x, R_STRINGS, 0);
  size_t bytes = object_length(peek, string, R_CHARS);
  uint64_t start = bytes ? object_word(peek, object_data(string)) : 0;
  return bytes + (bytes < 8 ? start & ((UINT64_C(1) << 8 * bytes) - 1) : start);
}

uint64_t object_shape(bool peek, robject closure) {
  robject pending[MAX_SHAPE_NODES] = {object_source(peek, closure),
                                      object_field(peek, closure, R_FORMALS)};
  uint64_t shape = 0;
  for (size_t done = 0, count = 2; done < count; done++) {
    robject x = pending[done];
    unsigned type = object_type(peek, x);
    if (type != R_CALL && type != R_PAIR) {
      shape = hash_word(shape + 1, hash_leaf(peek, x, type));
      continue;
    }
    for (; x && x != layout.nil && count < MAX_SHAPE_NODES; x = object_field(peek, x, R_CDR)) {
      robject tag = object_field(peek, x, R_TAG);
      shape = hash_word(shape + 1, hash_leaf(peek, tag, object_type(peek, tag)));
      pending[count++] = object_field(peek, x, R_CAR);
    }
  }
  return shape;
}

void object_add_text(bool peek, robject string) {
  if (object_type(peek, string) == R_SYMBOL)
    string = object_field(peek, string, R_NAME);
  size_t bytes = object_length(peek, string, R_CHARS);
  if (!peek) {
    recording_text_add((const char *)object_data(string), bytes);
    return;
  }
  char piece[PAGES_MIN_BYTES];
  for (size_t done = 0; done < bytes && done < MAX_STRING_BYTES; done += sizeof piece) {
    size_t count = bytes - done < sizeof piece ? bytes - done : sizeof piece;
    if (pages_peek(piece, object_data(string) + done, count))
      recording_text_add(piece, count);
  }
}

uint32_t object_text(bool peek, robject string) {
  text_id begun = recording_text_begin();
  object_add_text(peek, string);
  return recording_text_end(begun);
}
