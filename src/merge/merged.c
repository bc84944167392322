// Builds the tables of a finished profile. Runs on R's main thread.
#include "merge/merged.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

string_id merged_string(merged *m, const char *text) {
  if (!text || !*text)
    return 0;
  string_id id = intern_add(&m->strings, text, strlen(text));
  m->failed |= !id;
  return id;
}

string_id merged_format(merged *m, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  bool made = vasprintf(&text, format, arguments) >= 0;
  va_end(arguments);
  m->failed |= !made;
  if (!made)
    return 0;
  string_id id = merged_string(m, text);
  free(text);
  return id;
}

const char *merged_text(const merged *m, string_id id) {
  return id ? intern_key(&m->strings, id) : "";
}

uint32_t merged_add(merged *m, merged_table *t, const void *row, size_t key_bytes, size_t bytes) {
  uint32_t id = m->failed ? 0 : intern_add(&t->keys, row, key_bytes);
  if (id > t->rows.count && !vec_append(&t->rows, row, bytes, 1))
    id = 0;
  m->failed |= !id;
  return id;
}

void *merged_row(const merged_table *t, uint32_t id, size_t bytes) {
  static double none[8];
  return id ? (char *)t->rows.items + (id - 1) * bytes : memset(none, 0, sizeof none);
}

uint32_t merged_plain_frame(merged *m, const char *kind, const char *name, bool plumbing) {
  merged_function function = {.key.name = merged_string(m, name)};
  function.key.kind = merged_string(m, kind);
  if (strcmp(kind, "primitive") == 0)
    function.key.library = function.package = merged_string(m, "base");
  merged_frame frame = {
      .key = {.function = MERGED_ADD(m, functions, &function), .plumbing = plumbing}};
  return MERGED_ADD(m, frames, &frame);
}

void merged_free(merged *m) {
  merged_table *tables[] = {&m->functions, &m->frames,  &m->nodes,    &m->threads,
                            &m->stacks,    &m->sources, &m->libraries};
  for (size_t i = 0; i < sizeof tables / sizeof(void *); i++) {
    intern_free(&tables[i]->keys);
    vec_free(&tables[i]->rows);
  }
  intern_free(&m->strings);
  vec_free(&m->timeline);
  vec_free(&m->regions);
  m->failed = false;
}
