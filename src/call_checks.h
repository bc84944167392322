// Checked access to the vectors that R passes. Runs on R's main thread, and raises R errors.
#ifndef NPROF_CALL_CHECKS_H
#define NPROF_CALL_CHECKS_H

#include "calls.h"
#include "tree/tree.h"

void check_input(bool valid);
int checked_length(SEXP x);
// The `count` values of an integer or logical vector, each from `min` to `max`.
const int *checked_integers(SEXP x, int count, int min, int max);
const double *checked_doubles(SEXP x, int count);
tree checked_tree(SEXP parent);
void check_memory(bool enough);

#endif
