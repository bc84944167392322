// Makes, loads and frees the tables of a recording. Safe in the handler.
#include "record/recording.h"

recording recorded;

typedef bool table_maker(table *, table_shape, const char *);

static bool make_table(table_maker *make, table *t, table_shape shape, const char *directory,
                       const char *name) {
  if (!directory)
    return make(t, shape, NULL);
  char path[PATH_MAX];
  if (strlen(directory) + strlen(name) >= sizeof path)
    return false;
  stpcpy(stpcpy(path, directory), name);
  return make(t, shape, path);
}

static bool make_tables(table_maker *make, recording *r, const char *directory) {
  bool made = true;
#define X(name, type, key_bytes, limit)                                                            \
  r->name.header = NULL;                                                                           \
  r->name.slots = NULL;                                                                            \
  made = made && make_table(make, &r->name, (table_shape){sizeof(type), key_bytes, limit},         \
                            directory, "/" #name);
  RECORDING_TABLES(X)
#undef X
  r->foreign = make == table_load;
  r->run = made ? TABLE_ROW(r->runs, run_row, 1) : NULL;
  return made;
}

bool recording_create(recording *r, const char *directory) {
  return make_tables(table_create, r, directory) && table_append(&r->runs, &(run_row){0}, 1);
}

bool recording_load(recording *r, const char *directory) {
  return make_tables(table_load, r, directory) && table_end(&r->runs) == 2 &&
         r->run->interval_ns >= 0 && r->run->interval_ns < INT64_MAX / 2 && r->run->tick_ns >= 0;
}

bool recording_lags(const char *directory, int64_t time_ns) {
  table runs = {0};
  bool lags =
      make_table(table_load, &runs, (table_shape){sizeof(run_row), 0, 2}, directory, "/runs") &&
      table_end(&runs) == 2 && TABLE_ROW(runs, run_row, 1)->current_ns < time_ns;
  table_destroy(&runs);
  return lags;
}

void recording_destroy(recording *r) {
#define X(name, type, key_bytes, limit) table_destroy(&r->name);
  RECORDING_TABLES(X)
#undef X
  r->run = NULL;
}

text_id recording_text_begin(void) {
  return table_end(&recorded.text);
}

void recording_text_add(const char *bytes, size_t count) {
  if (!recorded.text.header->overflowed)
    table_append(&recorded.text, bytes, count < UINT32_MAX ? (uint32_t)count : UINT32_MAX);
}

text_id recording_text_end(text_id begun) {
  if (begun == table_end(&recorded.text))
    return 0;
  recording_text_add("", 1);
  return recorded.text.header->overflowed ? 0 : begun;
}

text_id recording_add_string(const char *string) {
  text_id begun = recording_text_begin();
  recording_text_add(string, strlen(string));
  return recording_text_end(begun);
}

const char *recording_text(const recording *r, text_id id) {
  return id && id < table_end(&r->text) ? TABLE_ROW(r->text, char, id) : "";
}
