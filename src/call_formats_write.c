// The parts of writing that cost too much in R, or that R cannot do. Runs on R's main thread.
#include "call_checks.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

// file.info() tells only folders apart.
SEXP call_is_regular_file(SEXP path) {
  struct stat status;
  return Rf_ScalarLogical(stat(R_ExpandFileName(Rf_translateChar(Rf_asChar(path))), &status) == 0 &&
                          S_ISREG(status.st_mode));
}

// For each node, whether no node above it has the same `group`, which runs from 1 to `groups`.
SEXP call_outermost_nodes(SEXP parent, SEXP group, SEXP group_count) {
  tree t = checked_tree(parent);
  int groups = *checked_integers(group_count, 1, 0, INT_MAX);
  const int *group_of = checked_integers(group, t.count, 1, groups);
  SEXP result = Rf_allocVector(LGLSXP, t.count);
  int *outermost = LOGICAL(result);
  check_memory(tree_outermost(t, group_of, groups, outermost));
  for (int i = 0; i < t.count; i++)
    outermost[i] = outermost[i] != 0;
  return result;
}

typedef struct {
  const char *text;
  size_t bytes;
} span;

static span span_of(SEXP string) {
  return (span){CHAR(string), (size_t)LENGTH(string)};
}

// For each of `ends`, the UTF-8 `labels[key]` of the nodes on the path to it, with a separator.
SEXP call_join_paths(SEXP parent, SEXP ends, SEXP key, SEXP labels, SEXP separator,
                     SEXP leaf_first) {
  tree t = checked_tree(parent);
  int count = checked_length(ends), label_count = checked_length(labels);
  const int *end = checked_integers(ends, count, 1, t.count);
  const int *label_of = checked_integers(key, t.count, 1, label_count);
  bool forwards = Rf_asLogical(leaf_first);
  span gap = span_of(STRING_ELT(separator, 0));
  span *label = (span *)R_alloc((size_t)label_count + 1, sizeof *label);
  for (int i = 0; i < label_count; i++)
    label[i] = span_of(STRING_ELT(labels, i));

  // Each node's path, with a separator after every label.
  size_t *path_bytes = (size_t *)R_alloc((size_t)t.count + 1, sizeof *path_bytes), longest = 1;
  path_bytes[0] = 0;
  for (int i = 0; i < t.count; i++) {
    path_bytes[i + 1] = path_bytes[t.parent[i]] + label[label_of[i] - 1].bytes + gap.bytes;
    check_memory(path_bytes[i + 1] < INT_MAX);
    longest = path_bytes[i + 1] > longest ? path_bytes[i + 1] : longest;
  }

  char *line = R_alloc(longest, 1);
  SEXP lines = PROTECT(Rf_allocVector(STRSXP, count));
  for (int s = 0; s < count; s++) {
    size_t bytes = path_bytes[end[s]];
    for (int node = end[s]; node; node = t.parent[node - 1]) {
      span piece = label[label_of[node - 1] - 1];
      char *at = line + (forwards ? bytes - path_bytes[node] : path_bytes[t.parent[node - 1]]);
      memcpy(at, piece.text, piece.bytes);
      memcpy(at + piece.bytes, gap.text, gap.bytes);
    }
    SET_STRING_ELT(lines, s, Rf_mkCharLenCE(line, (int)(bytes - gap.bytes), CE_UTF8));
  }
  UNPROTECT(1);
  return lines;
}
