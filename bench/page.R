# The page for a million samples over 50,000 distinct stacks: writing, opening and zooming.

local({
  depth <- 60L

  # An Rprof file. Each stack leaves an earlier one at a random depth.
  rprof_file <- function(samples, stacks) {
    set.seed(1)
    calls <- sprintf("1#%d \"f%d\"", sample.int(500L, 20000L, replace = TRUE), 1:5000)
    paths <- list(sample(calls, depth))
    for (s in seq_len(stacks)[-1]) {
      added <- sample.int(39L, 1)
      kept <- paths[[sample.int(s - 1L, 1)]][-seq_len(added)]
      paths[[s]] <- c(sample(calls, added, replace = TRUE), kept)
    }
    lines <- paste0(vapply(paths, paste, "", collapse = " "), " ")
    repeats <- sample.int(stacks, samples - stacks, replace = TRUE, prob = 1 / seq_len(stacks))
    path <- tempfile(fileext = ".Rprof")
    header <- c("line profiling: sample.interval=1000", "#File 1: job.R")
    writeLines(c(header, lines[sample(c(seq_len(stacks), repeats))]), path)
    path
  }
  seconds <- function(expr) system.time(expr)[["elapsed"]]
  page <- tempfile(fileext = ".html")

  small <- rprof_file(20000L, 1000L)
  report(
    "page from an Rprof file, 20,000 samples",
    seconds(nprof::write_profile(nprof::read_profile(small), page)),
    seconds(htmlwidgets::saveWidget(
      profvis::profvis(prof_input = small), tempfile(fileext = ".html"),
      selfcontained = FALSE
    )),
    "profvis", "s", 1
  )

  large <- rprof_file(1000000L, 50000L)
  p <- nprof::read_profile(large)
  unlink(c(small, large))
  # Rprof has no plumbing, which would leave the page's two views the same.
  p$frames$plumbing <- p$frames$fn %% 3 == 0
  report("page written, 1e6 samples", seconds(nprof::write_profile(p, page)), 2, "budget", "s", 1)

  source("tests/testthat/helper-browser.R", local = TRUE)
  browser <- local_browser("tests/testthat/browser/driver.mjs")
  browser("open", page_file(nprof::read_profile(rprof_file(10L, 2L))))
  opening_ms <- replicate(3, browser("open", page))
  report("page opened, 1e6 samples", stats::median(opening_ms), 1000, "budget", "ms", 1)
  # From the trunk to where it has split into thousands of boxes.
  times_ms <- vapply(seq(2, 30, by = 2), function(row) {
    browser("press", "Escape")
    browser("timeZoom", 0.01, row)
  }, numeric(2))
  report("page zoomed, slowest of 15", max(times_ms[2, ]), 50, "budget", "ms", 1)
  report("frame clicked, slowest of 15", max(times_ms[1, ]), 100, "budget", "ms", 1)
})
