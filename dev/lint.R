# Rscript dev/lint.R FILE...: lintr, with the installed nprof.

# Tests see testthat and each other's helpers, and benchmarks see report().
library(lintr)
library(testthat)
invisible(source_test_helpers("tests/testthat", env = attach(NULL, name = "helpers")))
report <- function(what, ours, peer, versus, unit, target) NULL

lints <- parallel::mclapply(commandArgs(trailingOnly = TRUE), lint)
invisible(lapply(lints, print))
quit(status = any(lengths(lints) > 0))
