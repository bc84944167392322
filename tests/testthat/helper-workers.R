# Workers that burn a known time in native code.

# As in_new_r(), with `task(seconds)`: it can be sent to any worker, and returns `seconds` doubled.
with_workers <- function(code, ...) {
  skip_unless_sampling() # nolint: object_usage_linter.
  task <- eval(bquote(function(seconds) {
    dyn.load(.(fixture_library("workers"))) # nolint: object_usage_linter.
    .C("worker_burn", seconds)
    2 * seconds
  }), globalenv())
  do.call("in_new_r", list(substitute(code), task = utils::removeSource(task), ...))
}

# The CPU seconds in worker_burn() of stacks whose visible R calls match `pattern`.
burnt_under <- function(p, pattern = "") {
  burning <- subset(p, focus = "worker_burn")
  chains <- chain_seconds(burning, kinds = "R") # nolint: object_usage_linter.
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
