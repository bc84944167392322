# Classed errors.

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
