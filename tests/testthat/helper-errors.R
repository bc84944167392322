# Prints an error's class and message, for a snapshot. testthat's own form varies by version.
show_error <- function(code) {
  error <- tryCatch(code, error = identity)
  cat("<", class(error)[[1]], "> ", conditionMessage(error), "\n", sep = "")
}
