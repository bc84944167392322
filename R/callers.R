# callers() and callees(): one step up or down from a function.

#' Who calls a function, and what it calls
#'
#' @inheritParams call_tree
#' @param name The name of a function or region, as [summary()] gives it. `"stats::lm"` picks one
#'   package's function, and a full C++ symbol works too.
#' @return A data frame like that of [summary()], with a row for each caller or callee and the
#'   largest `total` first. Its figures are those of the call: `total`, `wait`, `samples`, `alloc`
#'   and `peak` cover the called function and all beneath it, and `self` the called function alone.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' callers(p, "simulate")
#' callees(p, "simulate")
callers <- function(p = last_profile(), name, frames = "user", own = NULL) {
  neighbours(p, name, frames, own, up = TRUE)
}

#' @rdname callers
#' @export
callees <- function(p = last_profile(), name, frames = "user", own = NULL) {
  neighbours(p, name, frames, own, up = FALSE)
}

neighbours <- function(p, name, frames, own, up) {
  view <- profile_view(p, frames, own)
  if (missing(name)) name <- NULL
  check_string(name)
  wanted <- find_functions(view, name, p)
  callee <- node_functions(view)
  caller <- value_at(callee, view$nodes$parent, 0L)
  group <- if (up) caller * wanted[callee] else callee * value_at(wanted, caller, FALSE)
  totals <- group_totals(view, group, length(wanted))
  fn <- which(tabulate(group, length(wanted)) > 0)
  fn <- fn[order(totals$total_cpu[fn], totals$total_wait[fn], decreasing = TRUE)]
  new_result(c(function_columns(view, fn), take_rows(totals, fn)), view, "nprof_summary", "total")
}
