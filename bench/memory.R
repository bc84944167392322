# What memory = TRUE costs: on real jobs, and on a loop of small blocks beside heaptrack.

local({
  folder <- tempfile("memory")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))

  # The CPU seconds of job() in a new process, on all threads: without nprof, and with it. The two
  # take turns, and the least of each counts. Starting and stopping are left out.
  time_job <- function(path, turns) {
    callr::r(args = list(path, turns), function(path, turns) {
      job <- suppressMessages(source(path))$value
      seconds <- function(memory) {
        gc()
        if (memory) nprof::profile_start(memory = TRUE)
        used <- system.time(job(), gcFirst = FALSE)
        if (memory) nprof::profile_stop()
        used[["user.self"]] + used[["sys.self"]]
      }
      seconds(FALSE)
      apply(replicate(turns, c(plain = seconds(FALSE), profiled = seconds(TRUE))), 1, min)
    })
  }

  for (path in dir("bench/workloads", "[.]R$", full.names = TRUE)) {
    used <- time_job(path, 3)
    report(paste("memory = TRUE,", basename(path)), used[[2]], used[[1]], "no profiler", "s", 1.05)
  }

  pairs <- 5e6
  path <- file.path(folder, "loop.R")
  writeLines(con = path, c(
    sprintf("dyn.load(%s)", deparse(compile_probe("memory.c"))),
    sprintf("job <- function() .C('loop', %dL)", pairs)
  ))
  used <- time_job(path, 3)

  # heaptrack must start R's own program, not the script that sets up its environment. Only the time
  # in that process counts, not that of heaptrack's helpers.
  timed <- sprintf("source(%s); cat('\\nCPU', sum(system.time(job())[1:2]), '\\n')", deparse(path))
  writeLines(timed, file.path(folder, "timed.R"))
  program <- c(file.path(R.home("bin"), "exec", "R"), "--no-echo", "--file=timed.R")
  output <- processx::run("heaptrack", program, wd = folder)$stdout
  tracked <- as.numeric(sub("(?s).*\nCPU (\\S+).*", "\\1", output, perl = TRUE))
  added_ns <- (c(used[["profiled"]], tracked) - used[["plain"]]) / pairs * 1e9
  what <- "memory = TRUE, added to malloc and free"
  report(what, added_ns[[1]], added_ns[[2]], "heaptrack", "ns", 0.2)
})
