// Checks what R passes to C before C reads it. Runs on R's main thread.
#include "call_checks.h"

#include <limits.h>

// check_profile() words these faults for users. Here they only must not become wild reads.
void check_input(bool valid) {
  if (!valid)
    Rf_error("The profile's tables do not fit together.");
}

void check_memory(bool enough) {
  if (enough)
    return;
  SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("nprof"))));
  Rf_eval(PROTECT(Rf_lang1(Rf_install("abort_memory"))), package);
  UNPROTECT(3);
}

int checked_length(SEXP x) {
  check_input(Rf_xlength(x) < INT_MAX);
  return Rf_length(x);
}

const int *checked_integers(SEXP x, int count, int min, int max) {
  check_input((TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP) && XLENGTH(x) == count);
  const int *values = INTEGER(x);
  bool valid = true;
  for (int i = 0; i < count; i++)
    valid &= values[i] >= min && values[i] <= max;
  check_input(valid);
  return values;
}

const double *checked_doubles(SEXP x, int count) {
  check_input(TYPEOF(x) == REALSXP && XLENGTH(x) == count);
  return REAL(x);
}

tree checked_tree(SEXP parent) {
  check_input(TYPEOF(parent) == INTSXP);
  tree t = {INTEGER(parent), checked_length(parent)};
  bool valid = true;
  for (int i = 0; i < t.count; i++)
    valid &= t.parent[i] >= 0 && t.parent[i] <= i;
  check_input(valid);
  return t;
}
