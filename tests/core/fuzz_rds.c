// Feeds any bytes to the reader of saved profiles, in an embedded R. It must raise an error, or
// give nothing but vectors.
#include "calls.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <Rembedded.h>
#define CSTACK_DEFNS
#include <Rinterface.h>

// R keeps its memory until the process ends.
int __lsan_is_turned_off(void) { // NOLINT(bugprone-reserved-identifier): the sanitizer asks
  return 1;
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count, (void)arguments;
  char *options[] = {"R", "--vanilla", "--no-echo"};
  setenv("R_DEFAULT_PACKAGES", "NULL", 1);
  // A short file may stand for a long sequence. This makes that an R error, as a small machine
  // does.
  setenv("R_MAX_VSIZE", "128M", 1);
  R_SignalHandlers = 0;
  Rf_initEmbeddedR(sizeof options / sizeof *options, options);
  return 0;
}

static void check_plain(SEXP value) {
  if (value != R_NilValue && (!Rf_isVector(value) || Rf_isObject(value)))
    abort();
  for (R_xlen_t i = 0; TYPEOF(value) == VECSXP && i < XLENGTH(value); i++)
    check_plain(VECTOR_ELT(value, i));
}

static SEXP decode(void *bytes) {
  return call_unserialise_plain(bytes);
}

static SEXP ignore(SEXP condition, void *unused) {
  (void)condition, (void)unused;
  return R_NilValue;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  SEXP bytes = PROTECT(Rf_allocVector(RAWSXP, (R_xlen_t)size));
  memcpy(RAW(bytes), data, size);
  check_plain(R_tryCatchError(decode, bytes, ignore, NULL));
  UNPROTECT(1);
  return 0;
}
