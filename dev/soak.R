# Repeats the jobs that have broken other profilers, with each timer and with and without memory,
# for the seconds given as the argument. Fails on a crash, a hang or a changed result.

seconds <- as.numeric(commandArgs(TRUE)[[1]])
invisible(testthat::source_test_helpers("tests/testthat", globalenv()))

settings <- expand.grid(timer = timer_options, memory = c(FALSE, TRUE), stringsAsFactors = FALSE)
# The tick gives few samples, so the fine timer gets most of the time.
settings$seconds <- seconds * ifelse(settings$timer == "tick", 0.1, 0.4)
changed <- character()
samples <- 0
for (i in seq_len(nrow(settings))) {
  results <- do.call(run_harm_jobs, settings[i, ])
  samples <- samples + sum(vapply(results, `[[`, 0, "samples"))
  changed <- union(changed, names(Filter(function(result) !result$same, results)))
}
cat(R.version.string, ": ", format(samples, big.mark = ","), " samples\n", sep = "")
if (length(changed) > 0) stop("These jobs gave other results when profiled: ", toString(changed))
