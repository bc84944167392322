// Parses the lines that Rprof() writes. Needs no R.
//
//   memory profiling: GC profiling: line profiling: sample.interval=20000
//   #File 1: fit.R
//   :281:9034:2690:12:"<GC>" 1#7 "inner" 1#12 "outer"
//
// A sample runs from leaf to root. A position, file#line, is in the function that follows it.
#include "formats/reader.h"

#include <string.h>

enum { MAX_DIGITS = 18, MAX_SEEN_BYTES = 1 << 28, VECTOR_CELL_BYTES = 8 };

static bool skip_number(const char **at, const char *end, uint64_t *number) {
  const char *start = *at;
  for (*number = 0; *at < end && **at >= '0' && **at <= '9' && *at - start < MAX_DIGITS; ++*at)
    *number = 10 * *number + (uint64_t)(**at - '0');
  return *at > start;
}

static const char *after_spaces(const char *at, const char *end) {
  while (at < end && reader_is_space(*at))
    at++;
  return at;
}

static const char *parse_header(reader *r, const char *at, const char *end) {
  uint64_t interval_us;
  reader_skip(&at, end, "memory profiling: ");
  reader_skip(&at, end, "GC profiling: ");
  reader_skip(&at, end, "line profiling: ");
  if (!reader_skip(&at, end, "sample.interval="))
    return "it is not a sample, a \"#File\" line or a \"sample.interval=\" header";
  if (!skip_number(&at, end, &interval_us) || at != end || interval_us == 0)
    return "the interval is not a positive whole number of microseconds";
  reader_end_run(r);
  r->interval_s = (double)interval_us / 1e6;
  return NULL;
}

static const char *parse_file(reader *r, const char *at, const char *end) {
  uint64_t number;
  if (!reader_skip(&at, end, "#File ") || !skip_number(&at, end, &number) ||
      !reader_skip(&at, end, ":"))
    return "it starts with \"#\" but is not like \"#File 1: path\"";
  if (number != r->run.files.count + 1)
    return "the \"#File\" lines of a run are not numbered 1, 2, 3...";
  reader_skip(&at, end, " ");
  uint32_t id = intern_add(&r->files, at, (size_t)(end - at));
  vec_append(&r->run.files, &id, sizeof id, 1);
  return reader_check_text(at, end);
}

// Allocation is reckoned as summaryRprof() does: the growth of each of the heap's three parts.
static bool skip_memory(reader *r, const char **at, const char *end, double *alloc_bytes) {
  uint64_t fields[4];
  for (int i = 0; i < 4; i++)
    if (!skip_number(at, end, &fields[i]) || !reader_skip(at, end, ":"))
      return false;
  for (int i = 0; i < 3; i++) {
    double bytes = (double)fields[i] * (i < 2 ? VECTOR_CELL_BYTES : 1);
    if (r->run.heap_is_set && bytes > r->run.heap[i])
      *alloc_bytes += bytes - r->run.heap[i];
    r->run.heap[i] = bytes;
  }
  r->has_memory = r->run.heap_is_set = true;
  return true;
}

// R does not escape the quotes in a name such as x[["a"]]. A name ends at the first quote that is
// followed by the line's end, or by a space and what could start a name or a position.
static const char *closing_quote(const char *at, const char *end) {
  for (; (at = memchr(at, '"', (size_t)(end - at))); at++) {
    const char *next = after_spaces(at + 1, end);
    uint64_t number;
    if (next == end)
      return at;
    if (next > at + 1 &&
        (*next == '"' || (skip_number(&next, end, &number) && (next == end || *next == '#'))))
      return at;
  }
  return NULL;
}

static void push_named(reader *r, const char *name, uint32_t file, uint32_t line) {
  reader_push_frame(r, name, strlen(name), file, line);
}

// Fills `path`. After a problem it holds the frames that came before.
static const char *parse_frames(reader *r, const char *at, const char *end, bool cut) {
  uint32_t file = 0, line = 0;
  for (; (at = after_spaces(at, end)) < end;) {
    uint64_t file_number, line_number;
    if (*at == '"') {
      const char *close = closing_quote(at + 1, end);
      if (!close)
        return "a function's name has no closing quote";
      reader_push_frame(r, at + 1, (size_t)(close - at - 1), file, line);
      file = line = 0;
      at = close + 1;
    } else if (skip_number(&at, end, &file_number) && reader_skip(&at, end, "#") &&
               skip_number(&at, end, &line_number) && line_number <= INT32_MAX) {
      if (file_number == 0 || file_number > r->run.files.count)
        return "a position refers to a file that no \"#File\" line has named";
      file = VEC_AT(r->run.files, uint32_t, file_number - 1);
      line = (uint32_t)line_number;
    } else {
      return "it holds something that is neither a quoted name nor a position such as 1#20";
    }
  }
  if (file && !cut)
    push_named(r, "<top level>", file, line);
  return NULL;
}

// A line with no newline may have lost its outer frames, or an editor may have dropped only the
// newline. It is whole if it ends in a known root.
static bool path_reaches_root(const reader *r) {
  if (r->path.count == 0)
    return false;
  reader_node root = {0, VEC_AT(r->path, uint32_t, r->path.count - 1)};
  return intern_count(&r->nodes) == 0 || intern_find(&r->nodes, &root, sizeof root);
}

static uint32_t cut_stack(reader *r, const char *at, const char *end) {
  if (parse_frames(r, at, end, true) || !path_reaches_root(r)) {
    push_named(r, "<truncated>", 0, 0);
    r->was_cut = true;
  }
  return reader_take_stack(r, true);
}

// Failing to remember only costs time.
static void remember(struct reader_run *run, const char *text, size_t bytes, uint32_t stack) {
  if (run->seen.bytes.count < MAX_SEEN_BYTES && !run->seen.failed &&
      vec_append(&run->seen_stacks, &stack, sizeof stack, 1))
    intern_add(&run->seen, text, bytes);
}

static const char *parse_sample(reader *r, const char *at, const char *end, bool cut) {
  reader_totals sample = {1, r->interval_s, 0};
  if (reader_skip(&at, end, ":") && !skip_memory(r, &at, end, &sample.alloc_bytes))
    return "the memory figures are not like \":1:2:3:4:\"";
  // No function was running. R leaves such a sample out unless it has memory figures to write.
  if (at == end)
    return NULL;

  uint32_t stack, seen = intern_find(&r->run.seen, at, (size_t)(end - at));
  if (seen) {
    stack = VEC_AT(r->run.seen_stacks, uint32_t, seen - 1);
  } else {
    const char *problem = reader_check_text(at, end);
    if (problem || (!cut && (problem = parse_frames(r, at, end, false))))
      return problem;
    stack = cut ? cut_stack(r, at, end) : reader_take_stack(r, true);
    remember(&r->run, at, (size_t)(end - at), stack);
  }
  reader_count(r, stack, sample);
  reader_extend_timeline(r, stack, sample.seconds);
  return NULL;
}

const char *rprof_parse_line(reader *r, const char *at, const char *end, bool cut) {
  at = after_spaces(at, end);
  if (r->interval_s == 0)
    return parse_header(r, at, end);
  bool is_sample = *at == '"' || *at == ':' || (*at >= '0' && *at <= '9');
  const char *problem = is_sample    ? parse_sample(r, at, end, cut)
                        : *at == '#' ? parse_file(r, at, end)
                                     : parse_header(r, at, end);
  r->was_cut |= problem && cut;
  return cut ? NULL : problem;
}
