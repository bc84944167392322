// The .Call entries that merge, invert and number by hashing. Runs on R's main thread.
#include "call_checks.h"
#include "tree/rebuild.h"

#include <limits.h>

typedef struct {
  rebuilt tree;
  bool ok;
  SEXP ends;
} outcome;

static SEXP outcome_list(void *data) {
  const outcome *made = data;
  check_memory(made->ok);
  R_xlen_t count = (R_xlen_t)made->tree.nodes.count;
  SEXP list = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"parent", "key", "ends", ""}));
  int *parent = INTEGER(SET_VECTOR_ELT(list, 0, Rf_allocVector(INTSXP, count)));
  int *key = INTEGER(SET_VECTOR_ELT(list, 1, Rf_allocVector(INTSXP, count)));
  SET_VECTOR_ELT(list, 2, made->ends);
  for (R_xlen_t i = 0; i < count; i++) {
    parent[i] = VEC_AT(made->tree.nodes, rebuilt_node, i).parent;
    key[i] = VEC_AT(made->tree.nodes, rebuilt_node, i).key;
  }
  UNPROTECT(1);
  return list;
}

static void outcome_free(void *data) {
  rebuild_free(&((outcome *)data)->tree);
}

// With no limits, merges. With them, inverts.
static SEXP rebuild(SEXP parent, SEXP key, SEXP ends, const rebuild_limits *limits) {
  tree t = checked_tree(parent);
  const int *key_of = checked_integers(key, t.count, 0, INT_MAX);
  int count = checked_length(ends);
  const int *old_end = checked_integers(ends, count, 1, t.count);
  outcome made = {.ends = PROTECT(Rf_allocVector(INTSXP, count))};
  int *end = INTEGER(made.ends);
  for (int s = 0; s < count; s++)
    end[s] = old_end[s];
  made.ok = limits ? rebuild_inverted(t, key_of, end, count, *limits, &made.tree)
                   : rebuild_merged(t, key_of, end, count, &made.tree);
  SEXP list = R_ExecWithCleanup(outcome_list, &made, outcome_free, &made);
  UNPROTECT(1);
  return list;
}

SEXP call_tree_merge(SEXP parent, SEXP key, SEXP ends) {
  return rebuild(parent, key, ends, NULL);
}

SEXP call_tree_invert(SEXP parent, SEXP key, SEXP ends, SEXP weight, SEXP min_weight,
                      SEXP max_depth) {
  rebuild_limits limits = {checked_doubles(weight, checked_length(ends)),
                           *checked_doubles(min_weight, 1),
                           *checked_integers(max_depth, 1, 1, INT_MAX)};
  return rebuild(parent, key, ends, &limits);
}

SEXP call_pair_ids(SEXP first, SEXP second) {
  int count = checked_length(first);
  const int *a = checked_integers(first, count, INT_MIN, INT_MAX);
  const int *b = checked_integers(second, count, INT_MIN, INT_MAX);
  SEXP ids = Rf_allocVector(INTSXP, count);
  int *id = INTEGER(ids);
  intern pairs = {0};
  for (int i = 0; i < count && !pairs.failed; i++)
    id[i] = (int)intern_add(&pairs, (int[]){a[i], b[i]}, 2 * sizeof(int));
  bool ok = !pairs.failed;
  intern_free(&pairs);
  check_memory(ok);
  return ids;
}
