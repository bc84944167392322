// Reads stacks from a text file that arrives in chunks. Needs no R; one thread at a time.
#ifndef NPROF_FORMATS_READER_H
#define NPROF_FORMATS_READER_H

#include "base/intern.h"

#define READER_MAX_LINE_MB 64
#define READER_MAX_NODE_MILLIONS 50
enum { READER_MAX_TIMELINE_ROWS = 500000 };

// Every id counts from 1, and 0 means none.
typedef struct {
  uint32_t name, file, line;
} reader_frame;

typedef struct {
  uint32_t parent, frame;
} reader_node;

typedef struct {
  double samples, seconds, alloc_bytes;
} reader_totals;

typedef struct {
  uint32_t stack, samples;
  double seconds;
} reader_timeline_row;

typedef struct reader reader;

// A format. Takes one line, not blank and with no trailing space, which is `cut` if the file ended
// before its newline. Returns NULL, or a static sentence on what is wrong.
typedef const char *reader_format(reader *r, const char *at, const char *end, bool cut);
reader_format rprof_parse_line, folded_parse_line;

// Start with all zeros but `format`.
struct reader {
  reader_format *format;

  intern names, files; // text, as the file's bytes
  intern frames;       // reader_frame
  intern nodes;        // reader_node
  intern stacks;       // a node's id
  vec totals;          // reader_totals, one for each stack
  vec timeline;        // reader_timeline_row, end to end
  double interval_s;   // of the latest run
  bool has_memory, was_cut;

  size_t line_number;
  vec partial_line;
  vec path; // the frame ids of the line being parsed
  uint32_t timeline_halvings;
  uint64_t random;

  // What an Rprof header starts afresh.
  struct reader_run {
    vec files;        // the id of each "#File"
    intern seen;      // the text of recent stacks: most samples repeat one
    vec seen_stacks;  // and their ids
    double heap[3];   // bytes in use at the last sample
    bool heap_is_set; // whether there was one
  } run;
};

// These two return NULL, or what is wrong with line `line_number`; then only reader_free() is left.
const char *reader_feed(reader *r, const char *chunk, size_t bytes);
const char *reader_finish(reader *r);
void reader_free(reader *r);

// For formats. Running out of memory gives an id of 0, and is reported after the line.
void reader_push_frame(reader *r, const char *name, size_t bytes, uint32_t file, uint32_t line);
// Empties `path`, which must hold a frame, and returns the id of its stack.
uint32_t reader_take_stack(reader *r, bool leaf_first);
void reader_count(reader *r, uint32_t stack, reader_totals added);
void reader_extend_timeline(reader *r, uint32_t stack, double seconds);
void reader_end_run(reader *r);
// Moves `*at` past `prefix`, if that is what comes next.
bool reader_skip(const char **at, const char *end, const char *prefix);
// NULL, or why the bytes are not a line of text.
const char *reader_check_text(const char *at, const char *end);

static inline bool reader_is_space(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

#endif
