// The entries that run a script as Rscript would. Runs on R's main thread.
#include "calls.h"

#include <dlfcn.h>

// Makes commandArgs() return `arguments`. The setter is for programs that embed R, so packages may
// not link to it.
SEXP call_set_command_line(SEXP arguments) {
  void (*set)(int, const char **) = NULL;
  *(void **)&set = dlsym(RTLD_DEFAULT, "R_set_command_line_arguments");
  if (!set || TYPEOF(arguments) != STRSXP)
    Rf_error("nprof could not pass the script its arguments.");
  int count = Rf_length(arguments);
  const char **words = (const char **)R_alloc(count, sizeof *words);
  for (int i = 0; i < count; i++)
    words[i] = Rf_translateChar(STRING_ELT(arguments, i));
  set(count, words);
  return R_NilValue;
}

// Takes a list of expressions and an index. Unlike eval(), this leaves sys.nframe() at 0.
SEXP call_run_step(SEXP call, SEXP primitive, SEXP arguments, SEXP environment) {
  (void)call, (void)primitive;
  SEXP steps = CADR(arguments);
  int step = Rf_asInteger(CADDR(arguments));
  if (TYPEOF(steps) != VECSXP || step < 1 || step > Rf_length(steps))
    Rf_error("nprof has lost the script that it was running.");
  return Rf_eval(VECTOR_ELT(steps, step - 1), environment);
}
