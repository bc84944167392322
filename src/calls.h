// Every .Call entry, with its number of arguments. R reaches call_x() as C_x.
#ifndef NPROF_CALLS_H
#define NPROF_CALLS_H

#include <Rinternals.h>

#define CALL_ARGUMENTS_0 void
#define CALL_ARGUMENTS_1 SEXP
#define CALL_ARGUMENTS_2 CALL_ARGUMENTS_1, SEXP
#define CALL_ARGUMENTS_3 CALL_ARGUMENTS_2, SEXP
#define CALL_ARGUMENTS_4 CALL_ARGUMENTS_3, SEXP
#define CALL_ARGUMENTS_5 CALL_ARGUMENTS_4, SEXP
#define CALL_ARGUMENTS_6 CALL_ARGUMENTS_5, SEXP

#define CALL(name, count) SEXP call_##name(CALL_ARGUMENTS_##count);
#include "calls.def"
#undef CALL

// For .External2(), which alone leaves it to the entry whether its value prints.
SEXP call_run_step(SEXP call, SEXP primitive, SEXP arguments, SEXP environment);

#endif
