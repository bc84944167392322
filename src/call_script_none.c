// The script entries where nprof does not sample, and so runs no script. Runs on R's main thread.
#include "calls.h"

SEXP call_set_command_line(SEXP arguments) {
  (void)arguments;
  return R_NilValue;
}

SEXP call_run_step(SEXP call, SEXP primitive, SEXP arguments, SEXP environment) {
  (void)call, (void)primitive, (void)arguments, (void)environment;
  return R_NilValue;
}
