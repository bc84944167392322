# Rscript dev/test.R [FILTER]: tests the installed nprof, and ends with a line of counts.

# A test may skip for what the machine, the R or the build cannot do. Any other skip means that a
# tool is missing, and fails.
fair_skips <- c(
  "does not sample", "build samples", "perf event", "needs R [0-9]", "x86.64", "no user namespaces",
  "R itself needs /proc", "a stub client", "ticks are too far apart", "the kernel does not",
  "too little memory", "another allocator is preloaded", "nprof cannot be hidden",
  "nprof is in R's own library", "an emulator"
)

# Most of the matrix's Rs get only a few R packages.
if (Sys.getenv("NPROF_FEW_PACKAGES") == "true") {
  fair_skips <- c(fair_skips, "cannot be loaded", "[}] is not installed")
}

filter <- commandArgs(trailingOnly = TRUE)
Sys.setenv(NOT_CRAN = "true", TESTTHAT_PARALLEL = "true", NPROF_FIXTURE_DIR = tempdir())
if (Sys.getenv("TESTTHAT_CPUS") == "") Sys.setenv(TESTTHAT_CPUS = 2)
writeLines(paste("Testing", system.file(package = "nprof"), "on", R.version.string))

# A warning counts as a failure.
counts <- c(passed = 0, failed = 0, skipped = 0)
unfair <- character()
counter <- R6::R6Class(inherit = testthat::Reporter, public = list(
  capabilities = list(parallel_support = TRUE, parallel_updates = FALSE),
  add_result = function(context, test, result) {
    outcome <- switch(class(result)[[1]],
      expectation_success = "passed", expectation_skip = "skipped", "failed"
    )
    reason <- conditionMessage(result)
    if (outcome == "skipped" && !grepl(paste(fair_skips, collapse = "|"), reason)) {
      unfair <<- c(unfair, paste0("Failed, because it skipped: ", test, ". ", reason))
      outcome <- "failed"
    }
    counts[[outcome]] <<- counts[[outcome]] + 1
  }
))

testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0 && nzchar(filter)) filter,
  reporter = testthat::MultiReporter$new(
    list(testthat::SummaryReporter$new(max_reports = Inf), counter$new())
  ),
  package = "nprof", load_package = "installed", stop_on_failure = FALSE
) |> invisible()

writeLines(c(unfair, paste(sprintf("%d %s", counts, names(counts)), collapse = ", ")))
quit(status = counts[["failed"]] > 0 || counts[["passed"]] == 0)
