// The .Call entries that walk a tree. Runs on R's main thread.
#include "call_checks.h"

#include <limits.h>
#include <string.h>

static int *scratch_integers(int count) {
  size_t items = (size_t)count + 1;
  return memset(R_alloc(items, sizeof(int)), 0, items * sizeof(int));
}

SEXP call_tree_depths(SEXP parent) {
  tree t = checked_tree(parent);
  SEXP depth = Rf_allocVector(INTSXP, t.count);
  tree_depths(t, INTEGER(depth));
  return depth;
}

SEXP call_tree_preorder(SEXP parent, SEXP order) {
  tree t = checked_tree(parent);
  const int *nodes = checked_integers(order, t.count, 1, t.count);
  int *size = scratch_integers(t.count);
  for (int i = 0; i < t.count; i++)
    check_input(size[nodes[i] - 1]++ == 0);
  SEXP position = Rf_allocVector(INTSXP, t.count);
  tree_preorder(t, nodes, INTEGER(position), size);
  return position;
}

SEXP call_tree_first(SEXP parent, SEXP rank, SEXP restart) {
  tree t = checked_tree(parent);
  const int *rank_of = checked_integers(rank, t.count, 0, INT_MAX);
  const int *is_restart = checked_integers(restart, t.count, 0, 1);
  SEXP first = Rf_allocVector(INTSXP, t.count);
  tree_first(t, rank_of, is_restart, INTEGER(first));
  return first;
}

SEXP call_tree_paths(SEXP parent, SEXP ends) {
  tree t = checked_tree(parent);
  int count = checked_length(ends);
  const int *end = checked_integers(ends, count, 1, t.count);
  int *depth = scratch_integers(t.count);
  tree_depths(t, depth);
  R_xlen_t left = 0;
  for (int s = 0; s < count; s++)
    left += depth[end[s] - 1];
  SEXP paths = Rf_allocVector(INTSXP, left);
  int *path = INTEGER(paths);
  for (int s = count - 1; s >= 0; s--)
    for (int node = end[s]; node; node = t.parent[node - 1])
      path[--left] = node;
  return paths;
}

// Group 0 is left out.
static SEXP sum_by_group(const double *weight, const int *group, int count, int groups) {
  SEXP sums = Rf_allocVector(REALSXP, groups);
  double *sum = REAL(sums);
  for (int g = 0; g < groups; g++)
    sum[g] = 0;
  for (int i = 0; i < count; i++)
    if (group[i])
      sum[group[i] - 1] += weight[i];
  return sums;
}

SEXP call_group_sums(SEXP weight, SEXP group, SEXP group_count) {
  int groups = *checked_integers(group_count, 1, 0, INT_MAX);
  int count = checked_length(group);
  const int *group_of = checked_integers(group, count, 0, groups);
  return sum_by_group(checked_doubles(weight, count), group_of, count, groups);
}

SEXP call_tree_totals(SEXP parent, SEXP ends, SEXP weights, SEXP group, SEXP group_count) {
  tree t = checked_tree(parent);
  int count = checked_length(ends);
  const int *end = checked_integers(ends, count, 1, t.count);
  int groups = *checked_integers(group_count, 1, 0, INT_MAX);
  const int *group_of = checked_integers(group, t.count, 0, groups);
  check_input(TYPEOF(weights) == VECSXP);

  int *outermost = scratch_integers(t.count);
  check_memory(tree_outermost(t, group_of, groups, outermost));
  double *beneath = (double *)R_alloc((size_t)t.count + 1, sizeof *beneath);
  SEXP totals = PROTECT(Rf_allocVector(VECSXP, XLENGTH(weights)));
  for (R_xlen_t w = 0; w < XLENGTH(weights); w++) {
    const double *weight = checked_doubles(VECTOR_ELT(weights, w), count);
    memset(beneath, 0, (size_t)t.count * sizeof *beneath);
    for (int s = 0; s < count; s++)
      beneath[end[s] - 1] += weight[s];
    tree_accumulate(t, beneath);
    SET_VECTOR_ELT(totals, w, sum_by_group(beneath, outermost, t.count, groups));
  }
  UNPROTECT(1);
  return totals;
}
