// The .Call entries that start and stop sampling, and open regions. Runs on R's main thread.
#include "calls.h"

#include "control/workers.h"
#include "record/clock.h"
#include "record/recording.h"
#include "rstack/layout.h"
#include "sampler/regions.h"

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

// NULL, or the reason for a failure. With a `launcher`, it records for the profile that owns
// `directory`; without, that is where its own workers record.
SEXP call_start(SEXP interval, SEXP allow_fine, SEXP memory, SEXP directory, SEXP launcher) {
  sampler_options options = {.interval_ns = (int64_t)(Rf_asReal(interval) * CLOCK_S),
                             .allow_fine = Rf_asLogical(allow_fine) == TRUE,
                             .memory = Rf_asLogical(memory) == TRUE};
  const char *path = Rf_isNull(directory) ? NULL : Rf_translateChar(Rf_asChar(directory));
  const char *failure = Rf_isNull(launcher) ? workers_start_own(&options, path)
                                            : workers_join(&options, path, Rf_asInteger(launcher));
  return failure ? Rf_mkString(failure) : R_NilValue;
}

SEXP call_stop(void) {
  if (workers_is_recording())
    workers_leave();
  else
    sampler_stop(true);
  return R_NilValue;
}

// Lets running workers' collectors write what they hold. Sys.sleep() would let an interrupt
// through, and the workers would be lost.
SEXP call_await_workers(SEXP folders) {
  enum { MAX_WAIT_MS = 1000 }; // for a worker that is suspended, or is killed meanwhile
  struct timespec pause = clock_timespec(CLOCK_MS);
  int64_t asked_ns = clock_now_ns();
  for (R_xlen_t i = 0; i < XLENGTH(folders); i++) {
    const char *folder = Rf_translateChar(STRING_ELT(folders, i));
    while (recording_lags(folder, asked_ns) && clock_now_ns() - asked_ns < MAX_WAIT_MS * CLOCK_MS)
      nanosleep(&pause, NULL);
  }
  return R_NilValue;
}

SEXP call_resume_worker(void) {
  const char *folder = workers_resume();
  return folder ? Rf_mkString(folder) : R_NilValue;
}

SEXP call_is_sampling(void) {
  return Rf_ScalarLogical(sampler_is_running() && !workers_is_recording());
}

// The token has 48 bits, so a double holds it.
SEXP call_begin_region(SEXP name) {
  return Rf_ScalarReal((double)regions_begin_in_r(Rf_translateCharUTF8(Rf_asChar(name))));
}

SEXP call_end_region(SEXP token) {
  regions_api.end((nprof_region)Rf_asReal(token));
  return R_NilValue;
}
