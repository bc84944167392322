// Loads and merges a worker's files, whatever they hold. The result must be sound tables.
#include "merge/merge.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_WORDS = 1 << 12, MAX_ROWS = 24, FRAME_WORD = 0xf0, ANY_WORD = 0xf8 };

static const uint8_t *at, *end;

static void expect(bool condition) {
  if (!condition)
    abort();
}

static uint32_t next_byte(void) {
  return at < end ? *at++ : 0;
}

// Most fields are small row numbers, so one byte of input makes a word, unless it asks for more.
static uint32_t next_word(void) {
  uint32_t word = next_byte();
  if (word < FRAME_WORD)
    return word;
  if (word < ANY_WORD)
    return word_make(word - FRAME_WORD, next_byte());
  for (size_t i = 0; i < sizeof word; i++)
    word = word << 8 | next_byte();
  return word;
}

// A small word gives a sound count of rows, and any other a file that may be cut short.
static void write_table(const char *name, size_t row_bytes, uint32_t limit) {
  static uint32_t words[MAX_WORDS];
  uint32_t rows = next_word();
  if (rows < FRAME_WORD)
    rows = row_bytes == 1 ? 16 + rows : limit < MAX_ROWS ? limit : 4 + rows % (MAX_ROWS - 4);
  words[0] = rows;
  words[1] = next_word();
  size_t bytes = sizeof(table_header) + (rows < MAX_ROWS ? rows : MAX_ROWS) * row_bytes;
  bytes = row_bytes == 1 && rows < MAX_WORDS ? sizeof(table_header) + rows : bytes;
  bytes = bytes < sizeof words ? bytes : sizeof words;
  for (size_t i = sizeof(table_header) / sizeof *words; i * sizeof *words < bytes; i++)
    words[i] = next_word();
  // With no slash in any text, a library's path cannot lead out of this folder.
  for (char *slash; row_bytes == 1 && (slash = memchr(words + 2, '/', bytes - 2 * sizeof *words));)
    *slash = '_';
  int fd = open(name, O_WRONLY | O_CREAT, 0600);
  expect(write(fd, words, bytes) == (ssize_t)bytes && !ftruncate(fd, (off_t)bytes) && !close(fd));
}

static bool is_row(uint32_t id, const merged_table *t) {
  return id >= 1 && id <= t->rows.count;
}

static bool is_amount(double value) {
  return isfinite(value) && value >= 0;
}

static void check_tables(const merged *m) {
  for (uint32_t id = 1; id <= m->frames.rows.count; id++)
    expect(is_row(MERGED_ROW(m, frames, merged_frame, id)->key.function, &m->functions));
  for (uint32_t id = 1; id <= m->nodes.rows.count; id++) {
    const merged_node *node = MERGED_ROW(m, nodes, merged_node, id);
    expect(node->key.parent < id && is_row(node->key.frame, &m->frames));
  }
  for (uint32_t id = 1; id <= m->stacks.rows.count; id++) {
    const merged_stack *stack = MERGED_ROW(m, stacks, merged_stack, id);
    expect(is_row(stack->key.node, &m->nodes) && is_row(stack->key.thread, &m->threads));
    expect(is_amount(stack->cpu) && is_amount(stack->wait));
  }
  for (size_t i = 0; i < m->timeline.count; i++) {
    merged_moment moment = VEC_AT(m->timeline, merged_moment, i);
    expect(is_row(moment.stack, &m->stacks) && is_amount(moment.time) &&
           is_amount(moment.duration));
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static recording loaded;
  at = data;
  end = data + size;
#define X(name, type, key_bytes, limit) write_table(#name, sizeof(type), limit);
  RECORDING_TABLES(X)
#undef X
  if (recording_load(&loaded, ".")) {
    merged result = {0};
    expect(merge_recording(&result, &loaded, 0, false));
    check_tables(&result);
    merged_free(&result);
  }
  recording_destroy(&loaded);
  return 0;
}
