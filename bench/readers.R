# Every reader on a usual profile (5,000 distinct stacks, 100 deep), and at 10 and 100 times that.

local({
  budget_ms <- 100
  depth <- 100L

  # Each stack leaves an earlier one at a random depth, so it adds 20 nodes on average.
  synthetic_profile <- function(stacks) {
    set.seed(1)
    functions <- stacks %/% 5L
    frames <- 4L * functions
    added <- c(depth, sample.int(39L, stacks - 1L, replace = TRUE))
    ends <- cumsum(added)
    parent <- seq_len(sum(added)) - 1L
    for (s in seq_len(stacks)[-1]) {
      fork <- ends[[ceiling(stats::runif(1) * (s - 1))]]
      for (step in seq_len(added[[s]])) fork <- parent[[fork]]
      parent[[ends[[s - 1]] + 1L]] <- fork
    }
    fn <- rep(seq_len(functions), each = 4)
    file <- paste0("src/file", seq_len(functions) %% 50, ".c")
    samples <- ceiling(stats::rexp(stacks, 0.2))
    nprof:::new_profile(list(
      info = list(elapsed = sum(samples) / 1000, interval = 0.001),
      functions = list(
        name = paste0("f", seq_len(functions)), kind = rep_len(c("R", "native"), functions),
        library = paste0("lib", seq_len(functions) %% 10), file = file
      ),
      frames = list(
        fn = fn, file = file[fn], line = sample.int(500L, frames, replace = TRUE),
        own = fn %% 10 == 1, plumbing = fn %% 3 == 0
      ),
      nodes = list(parent = parent, frame = sample.int(frames, sum(added), replace = TRUE)),
      threads = list(pid = 1L, thread = 1L),
      stacks = list(node = ends, samples = samples, cpu = samples / 1000),
      timeline = list(stack = seq_len(stacks), time = cumsum(samples) / 1000)
    ))
  }

  readers <- list(
    "print" = function(p) utils::capture.output(print(p)),
    "summary" = function(p) nprof::summary(p),
    "summary by own" = function(p) nprof::summary(p, "own"),
    "summary by line" = function(p) nprof::summary(p, "line"),
    "summary by library" = function(p) nprof::summary(p, "library"),
    "summary by region" = function(p) nprof::summary(p, "region"),
    "summary by thread" = function(p) nprof::summary(p, "thread"),
    "call_tree" = function(p) nprof::call_tree(p),
    "call_tree inverted" = function(p) nprof::call_tree(p, inverted = TRUE),
    "callers" = function(p) nprof::callers(p, "f1"),
    "callees" = function(p) nprof::callees(p, "f1"),
    "listing" = function(p) nprof::listing(p, "file1.c"),
    "subset" = function(p) subset(p, drop = "f1"),
    "c" = function(p) c(p, p),
    "compare_profiles" = function(p) nprof::compare_profiles(p, p),
    "as.data.frame" = function(p) as.data.frame(p)
  )
  time_ms <- function(reader, p, runs) {
    1000 * stats::median(replicate(runs, sum(system.time(reader(p))[c("user.self", "sys.self")])))
  }
  peak_bytes <- function(reader, p) {
    gc()
    sum(nprof::profile(reader(p), memory = TRUE)$stacks$peak)
  }

  for (scale in c(1L, 10L, 100L)) {
    p <- synthetic_profile(5000L * scale)
    # At 100 times, the data frame alone would take 4 GB.
    if (scale == 100) readers$as.data.frame <- NULL
    ms <- vapply(readers, time_ms, 0, p, runs = if (scale == 1) 9 else 1)
    for (name in names(ms)) {
      report(paste0(name, ", ", scale, "x"), ms[[name]], budget_ms * scale, "budget", "ms", 1)
    }
    costs <- list(ms = ms, MB = vapply(readers, peak_bytes, 0, p) / 1e6)
    if (scale == 1) usual <- costs
    for (unit in names(costs)[scale > 1]) {
      linear <- scale * usual[[unit]][names(readers)]
      worst <- names(which.max(costs[[unit]] / linear))
      what <- sprintf("steepest growth, %dx: %s", scale, worst)
      report(what, costs[[unit]][[worst]], linear[[worst]], "in proportion", unit, 1)
    }
  }
})
