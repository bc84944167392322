# Raising classed errors, and catching R's own.

#' Raise an error of class `nprof_error_<type>` and `nprof_error`
#' @param type A word for the kind of error, such as `"argument"`.
#' @param ... Pieces of the message: the cause, then the remedy.
#' @noRd
abort <- function(type, ...) {
  stop(errorCondition(paste0(...), class = c(paste0("nprof_error_", type), "nprof_error")))
}

# C calls this too.
abort_memory <- function() {
  abort("memory", "There is not enough memory for this profile. Free some, or profile less.")
}

#' The message of the first warning or error in `expr`, or `NULL`
#'
#' R reports most failures to write, close or rename as warnings. They are muffled rather than
#' caught, since leaving `close()` at its warning would leak the connection.
#' @noRd
first_problem <- function(expr) {
  problem <- NULL
  note <- function(condition) problem <<- c(problem, conditionMessage(condition))[[1]]
  tryCatch(
    withCallingHandlers(expr, warning = function(w) {
      note(w)
      invokeRestart("muffleWarning")
    }),
    error = note
  )
  problem
}
