// What the two halves of the reader of mangled names share. Pure functions.
#ifndef NPROF_SYMBOLS_MANGLED_PARSER_H
#define NPROF_SYMBOLS_MANGLED_PARSER_H

#include "symbols/short_name.h"

#include <stdbool.h>
#include <string.h>

enum { MAX_NESTING = 512 };

typedef struct {
  const char *at;
  const char *demangled;
  const char *class_name; // the last identifier written, which a constructor repeats
  size_t class_length;
  int depth;
  bool failed;
} parser;

// These write to `out`, or only step over the text if that is NULL.
void mangled_read_name(parser *p, short_name *out);
void mangled_read_unqualified(parser *p, short_name *out);
// A name and, unless it is data, the types of its result and arguments, up to an E.
void mangled_read_enclosed(parser *p, short_name *out);

// As source code spells it, or "" for one that cannot be overloaded.
const char *mangled_take_operator(parser *p);
void mangled_skip_type(parser *p);
// Template arguments, if there are any.
void mangled_skip_arguments(parser *p);

// Every rule stops at the end of the text, so going there unwinds the whole parse.
static inline void fail(parser *p) {
  p->failed = true;
  p->at = "";
}

static inline bool next_in(const parser *p, const char *letters) {
  return *p->at && strchr(letters, *p->at);
}

static inline bool next_is_digit(const parser *p) {
  return *p->at >= '0' && *p->at <= '9';
}

static inline bool take(parser *p, const char *text) {
  if (*p->at != *text || strncmp(p->at, text, strlen(text)) != 0)
    return false;
  p->at += strlen(text);
  return true;
}

// Takes `first` and one of `seconds`.
static inline bool take_pair(parser *p, char first, const char *seconds) {
  if (*p->at != first || !p->at[1] || !strchr(seconds, p->at[1]))
    return false;
  p->at += 2;
  return true;
}

static inline void skip_past(parser *p, char last) {
  const char *found = strchr(p->at, last);
  if (found)
    p->at = found + 1;
  else
    fail(p);
}

static inline void skip_list(parser *p, void (*skip_item)(parser *)) {
  while (!p->failed && !take(p, "E"))
    skip_item(p);
}

static inline bool enter(parser *p) {
  if (++p->depth > MAX_NESTING || !*p->at)
    fail(p);
  return !p->failed;
}

#endif
