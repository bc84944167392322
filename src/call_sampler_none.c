// The recording entries where nprof does not sample. Runs on R's main thread.
#include "calls.h"

// NULL tells R that there is no sampler, and it asks for nothing more than regions.
SEXP call_find_layout(SEXP calls, SEXP frames) {
  (void)calls, (void)frames;
  return R_NilValue;
}

SEXP call_start(SEXP interval, SEXP allow_fine, SEXP memory, SEXP directory, SEXP launcher) {
  (void)interval, (void)allow_fine, (void)memory, (void)directory, (void)launcher;
  return R_NilValue;
}

SEXP call_stop(void) {
  return R_NilValue;
}

SEXP call_await_workers(SEXP folders) {
  (void)folders;
  return R_NilValue;
}

SEXP call_resume_worker(void) {
  return R_NilValue;
}

SEXP call_is_sampling(void) {
  return Rf_ScalarLogical(FALSE);
}

SEXP call_begin_region(SEXP name) {
  (void)name;
  return R_NilValue;
}

SEXP call_end_region(SEXP token) {
  (void)token;
  return R_NilValue;
}

SEXP call_merge(SEXP directory, SEXP debuginfod) {
  (void)directory, (void)debuginfod;
  return R_NilValue;
}
