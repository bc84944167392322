// Registers the .Call entries. Runs on R's main thread.
#include "calls.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#define CALL(name, count) {#name, (DL_FUNC)(void (*)(void))call_##name, count},
static const R_CallMethodDef entries[] = {
#include "calls.def"
    {NULL, NULL, 0}};
static const R_ExternalMethodDef external_entries[] = {CALL(run_step, 2){NULL, NULL, 0}};

attribute_visible void R_init_nprof(DllInfo *dll) {
  R_registerRoutines(dll, NULL, entries, NULL, external_entries);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}
