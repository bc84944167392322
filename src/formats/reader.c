// Splits chunks into lines, and keeps the tables that the text formats fill. Needs no R.
#include "formats/reader.h"

#include "base/hash.h"

#define QUOTE(x) #x
#define TEXT_OF(x) QUOTE(x)

bool reader_skip(const char **at, const char *end, const char *prefix) {
  size_t bytes = strlen(prefix);
  if ((size_t)(end - *at) < bytes || memcmp(*at, prefix, bytes) != 0)
    return false;
  *at += bytes;
  return true;
}

const char *reader_check_text(const char *at, const char *end) {
  if (memchr(at, '\0', (size_t)(end - at)))
    return "it holds a NUL byte, as binary files and UTF-16 text do";
  if (memchr(at, '\r', (size_t)(end - at)))
    return "it holds a carriage return with no line feed";
  return NULL;
}

void reader_push_frame(reader *r, const char *name, size_t bytes, uint32_t file, uint32_t line) {
  reader_frame frame = {intern_add(&r->names, name, bytes), file, line};
  uint32_t id = intern_add(&r->frames, &frame, sizeof frame);
  vec_append(&r->path, &id, sizeof id, 1);
}

uint32_t reader_take_stack(reader *r, bool leaf_first) {
  uint32_t id = 0;
  for (size_t i = 0, depth = r->path.count; i < depth; i++) {
    reader_node node = {id, VEC_AT(r->path, uint32_t, leaf_first ? depth - 1 - i : i)};
    id = intern_add(&r->nodes, &node, sizeof node);
  }
  r->path.count = 0;
  uint32_t stack = intern_add(&r->stacks, &id, sizeof id);
  return stack <= r->totals.count || vec_grow(&r->totals, sizeof(reader_totals), 1) ? stack : 0;
}

void reader_count(reader *r, uint32_t stack, reader_totals added) {
  if (!stack)
    return;
  reader_totals *totals = &VEC_AT(r->totals, reader_totals, stack - 1);
  totals->samples += added.samples;
  totals->seconds += added.seconds;
  totals->alloc_bytes += added.alloc_bytes;
}

// The stack that stands for both is drawn by lot: a fixed choice would beat with a program's loop.
static void merge_rows(reader *r, reader_timeline_row *row, reader_timeline_row next) {
  row->samples += next.samples;
  row->seconds += next.seconds;
  r->random = hash_word(r->random, r->line_number);
  if (r->random % row->samples < next.samples)
    row->stack = next.stack;
}

void reader_extend_timeline(reader *r, uint32_t stack, double seconds) {
  reader_timeline_row next = {stack, 1, seconds};
  reader_timeline_row *rows = r->timeline.items;
  size_t count = r->timeline.count;
  if (count > 0 && rows[count - 1].samples >> r->timeline_halvings == 0) {
    merge_rows(r, &rows[count - 1], next);
    return;
  }
  if (count == READER_MAX_TIMELINE_ROWS) {
    for (size_t i = 0; i < count / 2; i++) {
      rows[i] = rows[2 * i];
      merge_rows(r, &rows[i], rows[2 * i + 1]);
    }
    r->timeline.count /= 2;
    r->timeline_halvings++;
  }
  vec_append(&r->timeline, &next, sizeof next, 1);
}

static const char *check_room(const reader *r) {
  if (r->names.failed || r->files.failed || r->frames.failed || r->nodes.failed ||
      r->stacks.failed || r->totals.failed || r->timeline.failed || r->path.failed ||
      r->partial_line.failed || r->run.files.failed)
    return "memory ran out";
  if (intern_count(&r->nodes) > READER_MAX_NODE_MILLIONS * 1000000U)
    return "the call tree passes the limit of " TEXT_OF(READER_MAX_NODE_MILLIONS) " million nodes";
  return NULL;
}

static const char *take_line(reader *r, const char *at, const char *end, bool cut) {
  // Files joined with `cat` have a byte order mark on later lines too.
  reader_skip(&at, end, "\xEF\xBB\xBF");
  while (at < end && reader_is_space(end[-1]))
    end--;
  const char *problem = at < end ? r->format(r, at, end, cut) : NULL;
  return problem ? problem : check_room(r);
}

static const char *take_partial_line(reader *r, bool cut) {
  const char *line = r->partial_line.items;
  size_t bytes = r->partial_line.count;
  r->partial_line.count = 0;
  return take_line(r, line, line + bytes, cut);
}

const char *reader_feed(reader *r, const char *chunk, size_t bytes) {
  for (const char *at = chunk, *end = chunk + bytes; at < end;) {
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    size_t length = (size_t)((newline ? newline : end) - at);
    bool continues = r->partial_line.count > 0;
    r->line_number += !continues;
    if (r->partial_line.count + length > READER_MAX_LINE_MB * (size_t)1000000)
      return "it passes the limit of " TEXT_OF(READER_MAX_LINE_MB) " MB for a line";
    if ((continues || !newline) && !vec_append(&r->partial_line, at, 1, length))
      return check_room(r);
    if (!newline)
      break;
    const char *problem =
        continues ? take_partial_line(r, false) : take_line(r, at, newline, false);
    if (problem)
      return problem;
    at = newline + 1;
  }
  return NULL;
}

const char *reader_finish(reader *r) {
  return r->partial_line.count > 0 ? take_partial_line(r, true) : NULL;
}

void reader_end_run(reader *r) {
  vec_free(&r->run.files);
  intern_free(&r->run.seen);
  vec_free(&r->run.seen_stacks);
  r->run.heap_is_set = false;
}

void reader_free(reader *r) {
  reader_end_run(r);
  intern_free(&r->names);
  intern_free(&r->files);
  intern_free(&r->frames);
  intern_free(&r->nodes);
  intern_free(&r->stacks);
  vec_free(&r->totals);
  vec_free(&r->timeline);
  vec_free(&r->partial_line);
  vec_free(&r->path);
}
