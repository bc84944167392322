// The .Call entries that start and stop sampling, and open regions. Runs on R's main thread.
#include "calls.h"

#include "record/clock.h"
#include "rstack/layout.h"
#include "sampler/regions.h"
#include "sampler/sampler.h"

SEXP call_find_layout(SEXP calls, SEXP frames) {
  layout_find((robject)calls, (robject)frames);
  const char *names[] = {"calls", "lines", "bytecode_lines", "primitives", "collector", ""};
  bool found[] = {layout.innermost, layout.srcref, layout.bytecode, layout.primitives,
                  layout.collector};
  SEXP result = PROTECT(Rf_mkNamed(LGLSXP, names));
  for (size_t i = 0; i < sizeof found / sizeof *found; i++)
    LOGICAL(result)[i] = found[i];
  UNPROTECT(1);
  return result;
}

// NULL, or the reason for a failure.
SEXP call_start(SEXP interval, SEXP allow_fine, SEXP directory) {
  sampler_options options = {
      .interval_ns = (int64_t)(Rf_asReal(interval) * CLOCK_S),
      .allow_fine = Rf_asLogical(allow_fine) == TRUE,
      .directory = Rf_isNull(directory) ? NULL : Rf_translateChar(Rf_asChar(directory))};
  const char *failure = sampler_start(&options);
  return failure ? Rf_mkString(failure) : R_NilValue;
}

SEXP call_stop(void) {
  sampler_stop();
  return R_NilValue;
}

SEXP call_is_sampling(void) {
  return Rf_ScalarLogical(sampler_is_running());
}

// The token has 48 bits, so a double holds it.
SEXP call_begin_region(SEXP name) {
  return Rf_ScalarReal((double)regions_begin_in_r(Rf_translateCharUTF8(Rf_asChar(name))));
}

SEXP call_end_region(SEXP token) {
  regions_api.end((nprof_region)Rf_asReal(token));
  return R_NilValue;
}
