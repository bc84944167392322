// Lists of names. Runs on R's main thread.
#include "merge/plumbing.h"

#include "base/condition_helpers.h"

#include <string.h>

// `list` has a space before and after each name.
static bool listed(const char *name, const char *list) {
  size_t length = strlen(name);
  for (const char *at = length ? strstr(list + 1, name) : NULL; at; at = strstr(at + 1, name))
    if (at[-1] == ' ' && at[length] == ' ')
      return true;
  return false;
}

bool plumbing_is_evaluator(const char *name) {
  return listed(name, " Rf_eval R_forceAndCall Rf_applyClosure R_execMethod R_dispatchGeneric "
                      "R_standardGeneric R_doDotCall R_UnwindProtect R_ToplevelExec "
                      "R_ExecWithCleanup R_tryEval R_tryEvalSilent R_tryCatch R_tryCatchError "
                      "R_withCallingErrorHandler bcEval bcEval_loop forcePromise ");
}

bool plumbing_is_copy(const char *name) {
  return listed(name, " Rf_duplicate Rf_shallow_duplicate duplicate1 ");
}

bool plumbing_is_control(const char *name) {
  return listed(name, " { ( if for while repeat <- = <<- && || switch return function .Internal "
                      "eval forceAndCall withVisible do.call Recall .Call .External .External2 .C "
                      ".Fortran .Call.graphics .External.graphics UseMethod NextMethod "
                      "standardGeneric ");
}

bool plumbing_is_base_helper(const char *name) {
  return listed(name, " " CONDITION_HELPERS " withVisible force ");
}

bool plumbing_is_profiler(const char *name) {
  return listed(
      name, " profile_start profile_stop start_sampling stop_sampling start_script finish_script ");
}
