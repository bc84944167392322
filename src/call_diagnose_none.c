// There is no timer to try where nprof does not sample. Runs on R's main thread.
#include "calls.h"

SEXP call_try_fine_timer(void) {
  return R_NilValue;
}
