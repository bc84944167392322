# Regions of R code.

#' Name a phase of R code
#'
#' While a profile runs, the region stands in the tree as a frame above whatever `expr` calls, and
#' `summary(p, by = "region")` gives its time and its exact number of entries. Otherwise it only
#' evaluates `expr`. For regions in C, C++ and Fortran, see `vignette("regions", "nprof")`.
#'
#' @param name The region's name.
#' @param expr The code to run, in the caller's frame.
#' @return The value of `expr`.
#' @export
#' @examplesIf !is.null(nprof:::r_layout())
#' p <- nprof(for (i in 1:5) {
#'   x <- region("draw", rnorm(5e5))
#'   region("sort", sort(x))
#' })
#' summary(p, by = "region")
region <- function(name, expr) {
  check_string(name)
  if (missing(expr)) abort("argument", "`expr` is missing. Give the code to run in the region.")
  if (!is.null(session$settings)) {
    token <- 0
    # `expr` may unload nprof, which clears the settings.
    on.exit(if (!is.null(session$settings)) .Call(C_end_region, token))
    token <- .Call(C_begin_region, name)
  }
  expr
}
