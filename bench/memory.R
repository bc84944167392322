# What memory = TRUE adds to a loop of small blocks, beside heaptrack.

local({
  folder <- tempfile("memory")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))

  pairs <- 5e6
  path <- file.path(folder, "loop.R")
  writeLines(con = path, c(
    sprintf("dyn.load(%s)", deparse(compile_probe("memory.c"))),
    sprintf("job <- function() sum(system.time(.C('loop', %dL))[1:2])", pairs)
  ))
  used <- callr::r(args = list(path), function(path) {
    job <- source(path)$value
    profiled <- function() {
      nprof::profile_start(memory = TRUE)
      on.exit(nprof::profile_stop())
      job()
    }
    apply(replicate(3, c(plain = job(), profiled = profiled())), 1, min)
  })

  # heaptrack must start R's own program, not the script that sets up its environment. Only the time
  # in that process counts, not that of heaptrack's helpers.
  timed <- sprintf("source(%s); cat('\\nCPU', job(), '\\n')", deparse(path))
  writeLines(timed, file.path(folder, "timed.R"))
  program <- c(file.path(R.home("bin"), "exec", "R"), "--no-echo", "--file=timed.R")
  output <- processx::run("heaptrack", program, wd = folder)$stdout
  tracked <- as.numeric(sub("(?s).*\nCPU (\\S+).*", "\\1", output, perl = TRUE))
  added_ns <- (c(used[["profiled"]], tracked) - used[["plain"]]) / pairs * 1e9
  what <- "memory = TRUE, added to malloc and free"
  report(what, added_ns[[1]], added_ns[[2]], "heaptrack", "ns", 0.2)
})
