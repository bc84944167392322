// Parses folded stacks, as flame graph tools write them: `root;caller;leaf 12`. Needs no R.
#include "formats/reader.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COUNT_BYTES = 40 };
// Far above any real count, and low enough that no sum is infinite.
#define MAX_COUNT 1e30

static bool parse_count(const char *at, const char *end, double *count) {
  char text[MAX_COUNT_BYTES + 1] = {0};
  size_t bytes = (size_t)(end - at);
  if (bytes > MAX_COUNT_BYTES)
    return false;
  memcpy(text, at, bytes);
  char *rest;
  *count = strtod(text, &rest);
  return rest == text + bytes && *count >= 0 && *count <= MAX_COUNT;
}

const char *folded_parse_line(reader *r, const char *at, const char *end, bool cut) {
  const char *problem = reader_check_text(at, end);
  if (problem || reader_skip(&at, end, "# "))
    return problem;

  const char *word = end;
  while (word > at && !reader_is_space(word[-1]))
    word--;
  double count;
  if (word == at || !parse_count(word, end, &count)) {
    r->was_cut = cut && r->totals.count > 0;
    return r->was_cut ? NULL : "it does not end in a space and a count, as in \"main;fit 12\"";
  }

  for (end = word; end > at && reader_is_space(end[-1]);)
    end--;
  while (at < end && reader_is_space(*at))
    at++;
  do {
    const char *semicolon = memchr(at, ';', (size_t)(end - at));
    reader_push_frame(r, at, (size_t)((semicolon ? semicolon : end) - at), 0, 0);
    at = semicolon ? semicolon + 1 : end;
  } while (at < end);
  reader_count(r, reader_take_stack(r, false), (reader_totals){.samples = count});
  return NULL;
}
