# Workers that burn a known time in native code.

# As in_new_r(), with `task(seconds)`: it can be sent to any worker, and returns `seconds` doubled.
with_workers <- function(code, ...) {
  skip_unless_sampling()
  task <- eval(bquote(function(seconds) {
    dyn.load(.(fixture_library("workers")))
    .C("worker_burn", seconds)
    2 * seconds
  }), globalenv())
  eval.parent(bquote(in_new_r(.(substitute(code)), task = .(utils::removeSource(task)), ..(list(...))),
    splice = TRUE
  ))
}

# The CPU seconds in worker_burn() of stacks whose visible R calls match `pattern`.
burnt_under <- function(p, pattern = "") {
  chains <- chain_seconds(subset(p, focus = "worker_burn"), kinds = "R")
  sum(chains[grepl(pattern, names(chains))])
}

# Totals come from CPU clocks. Only the edges of a burn are uncertain: by a sample, which with the
# tick is up to 10 ms, and by the time that nprof leaves to delivering signals.
expect_burnt <- function(p, pattern, seconds, burns = 2) {
  testthat::expect_lt(
    abs(burnt_under(p, pattern) - seconds), 0.02 * burns + 0.05 * seconds,
    label = paste("The error under", pattern)
  )
}

statuses <- function(p) c(table(factor(p$processes$status, c("main", "worker", "missing"))))

expect_workers <- function(p, workers, missing = 0) {
  testthat::expect_equal(statuses(p), c(main = 1, worker = workers, missing = missing))
}
