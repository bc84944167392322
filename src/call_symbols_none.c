// Where nprof does not sample, it opens no ELF file. Runs on R's main thread.
#include "calls.h"

SEXP call_resolve_addresses(SEXP path, SEXP addresses, SEXP starts, SEXP identity, SEXP bias,
                            SEXP debuginfod) {
  (void)path, (void)addresses, (void)starts, (void)identity, (void)bias, (void)debuginfod;
  return R_NilValue;
}
