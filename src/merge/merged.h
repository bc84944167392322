// The tables of a finished profile, as R/object.R describes them. On R's main thread.
#ifndef NPROF_MERGE_MERGED_H
#define NPROF_MERGE_MERGED_H

#include "base/intern.h"

// A number in merged.strings, or 0 for NA.
typedef uint32_t string_id;

typedef struct {
  struct {
    string_id name, kind, library, file;
  } key;
  string_id symbol, package;
  uint32_t line;
} merged_function;

typedef struct {
  struct {
    uint32_t function, line;
    string_id file, symbol;
    uint32_t inlined, plumbing;
  } key;
} merged_frame;

typedef struct {
  struct {
    uint32_t parent, frame;
  } key;
  uint32_t rfunction; // in the recording, for an R frame
} merged_node;

typedef struct {
  struct {
    uint32_t pid, tid;
    string_id name;
  } key;
} merged_thread;

typedef struct {
  struct {
    uint32_t node, thread;
  } key;
  double samples, cpu, wait, alloc, peak;
} merged_stack;

typedef struct {
  uint32_t stack;
  double time, duration;
} merged_moment;

typedef struct {
  struct {
    string_id file;
  } key;
  string_id text;
} merged_source;

typedef struct {
  struct {
    string_id library, path;
  } key;
  uint32_t names, lines, optimised;
} merged_library;

typedef struct {
  string_id name;
  double entries;
} merged_region;

// Rows are numbered from 1, and are distinct in their keys.
typedef struct {
  intern keys;
  vec rows;
} merged_table;

// All zeros is empty. Once memory has run out, `failed` is set and the rest is meaningless.
typedef struct {
  intern strings;
  merged_table functions, frames, nodes, threads, stacks, sources, libraries;
  vec timeline, regions;
  bool failed;
} merged;

string_id merged_string(merged *m, const char *text);
string_id merged_format(merged *m, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Valid until the next string is added. "" for 0.
const char *merged_text(const merged *m, string_id id);

// The number of the row with this key, which is added if it is new; 0 if memory ran out.
uint32_t merged_add(merged *m, merged_table *t, const void *row, size_t key_bytes, size_t bytes);
#define MERGED_ADD(m, table, row) merged_add(m, &(m)->table, row, sizeof((row)->key), sizeof *(row))
// Valid until the next row is added. Row 0 is all zeros, and writing to it does no harm.
void *merged_row(const merged_table *t, uint32_t id, size_t bytes);
#define MERGED_ROW(m, table, type, id) ((type *)merged_row(&(m)->table, id, sizeof(type)))

// A frame of a function that has no library or source.
uint32_t merged_plain_frame(merged *m, const char *kind, const char *name, bool plumbing);
void merged_free(merged *m);

#endif
