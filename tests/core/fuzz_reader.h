// What the fuzz targets of the text formats share: any input gives a problem or sound tables, and
// the same ones however it is cut into chunks.
#ifndef NPROF_TESTS_FUZZ_READER_H
#define NPROF_TESTS_FUZZ_READER_H

#include "formats/reader.h"

#include <math.h>
#include <stdlib.h>

static inline void expect(bool condition) {
  if (!condition)
    abort();
}

static inline const char *read_in_chunks(reader *r, const uint8_t *data, size_t size, size_t step) {
  for (size_t at = 0; at < size; at += step) {
    const char *problem =
        reader_feed(r, (const char *)data + at, size - at < step ? size - at : step);
    if (problem)
      return problem;
  }
  return reader_finish(r);
}

// Returns the number of samples.
static inline double check_tables(const reader *r) {
  for (uint32_t id = 1; id <= intern_count(&r->frames); id++) {
    const reader_frame *frame = intern_key(&r->frames, id);
    expect(frame->name >= 1 && frame->name <= intern_count(&r->names));
    expect(frame->file <= intern_count(&r->files) && frame->line <= INT32_MAX);
  }
  for (uint32_t id = 1; id <= intern_count(&r->nodes); id++) {
    const reader_node *node = intern_key(&r->nodes, id);
    expect(node->parent < id && node->frame >= 1 && node->frame <= intern_count(&r->frames));
  }
  expect(r->totals.count == intern_count(&r->stacks));
  double samples = 0;
  for (uint32_t id = 1; id <= intern_count(&r->stacks); id++) {
    uint32_t node = *(const uint32_t *)intern_key(&r->stacks, id);
    reader_totals totals = VEC_AT(r->totals, reader_totals, id - 1);
    expect(node >= 1 && node <= intern_count(&r->nodes));
    expect(isfinite(totals.samples + totals.seconds + totals.alloc_bytes) && totals.samples >= 0);
    samples += totals.samples;
  }
  for (size_t i = 0; i < r->timeline.count; i++) {
    uint32_t stack = VEC_AT(r->timeline, reader_timeline_row, i).stack;
    expect(stack >= 1 && stack <= r->totals.count);
  }
  return samples;
}

static inline int fuzz_reader(reader_format *format, const uint8_t *data, size_t size) {
  reader whole = {.format = format}, pieces = {.format = format};
  const char *problem = read_in_chunks(&whole, data, size, size);
  expect(problem == read_in_chunks(&pieces, data, size, 1 + size % 7));
  expect(whole.line_number == pieces.line_number);
  if (!problem)
    expect(check_tables(&whole) == check_tables(&pieces));
  reader_free(&whole);
  reader_free(&pieces);
  return 0;
}

#endif
