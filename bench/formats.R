# Reading an Rprof file against summaryRprof(); other files, the page and plots against saveRDS().

local({
  seconds <- function(expr) sum(system.time(expr)[c("user.self", "sys.self")])
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))

  # Each stack branches off an earlier one, and a few are far hotter than the rest.
  write_rprof <- function(name, stacks, depth, samples) {
    set.seed(1)
    calls <- sprintf("\"fn_%d\" ", 1:2000)
    paths <- list(sample(calls, depth))
    for (i in 2:stacks) {
      kept <- paths[[sample(i - 1, 1)]][seq_len(depth - sample(depth %/% 3, 1))]
      paths[[i]] <- c(kept, sample(calls, depth - length(kept)))
    }
    lines <- vapply(paths, function(path) paste(rev(path), collapse = ""), "")
    repeats <- sample(lines, samples - stacks, replace = TRUE, prob = 1 / seq_len(stacks))
    path <- file.path(folder, name)
    writeLines(c("sample.interval=1000", lines, repeats), path)
    path
  }

  path <- write_rprof("million.Rprof", stacks = 5000, depth = 20, samples = 1e6)
  ours_s <- seconds(ours <- nprof::summary(nprof::read_profile(path), frames = "all"))
  peer_s <- seconds(peer <- utils::summaryRprof(path)$by.total)
  peer <- peer[dQuote(ours$name, FALSE), ]
  stopifnot(all.equal(ours$self, peer$self.time), all.equal(ours$total, peer$total.time))
  report("read and summarise 1e6 Rprof samples", ours_s, peer_s, "summaryRprof()", "s", 1 / 20)

  p <- nprof::read_profile(write_rprof("usual.Rprof", stacks = 5000, depth = 100, samples = 20000))
  floor_ms <- 1000 * seconds(saveRDS(p, file.path(folder, "floor.rds")))
  report_best <- function(what, run) {
    ours_ms <- 1000 * min(replicate(3, seconds(run())))
    report(paste0(what, ", 5,000 stacks 100 deep"), ours_ms, floor_ms, "saveRDS()", "ms", NA)
  }
  for (format in c("rds", "Rprof", "folded", "pprof", "speedscope", "callgrind", "dot")) {
    path <- file.path(folder, format)
    report_best(paste("write", format), function() nprof::write_profile(p, path, format))
    if (format %in% c("rds", "Rprof", "folded")) {
      report_best(paste("read", format), function() nprof::read_profile(path))
    }
  }
  report_best("explore_profile", function() as.character(nprof::explore_profile(p)))
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off(), add = TRUE)
  for (type in c("flame", "graph", "timeline")) {
    report_best(paste("plot a", type), function() plot(p, type))
  }
})
