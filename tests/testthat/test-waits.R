# The main thread's waiting.

for (timer in timer_options) {
  test_that(paste("sleeping, computing and system() read as thirds, with timer", timer), {
    run <- in_new_r(
      {
        sleeper <- function() Sys.sleep(0.5)
        worker <- function() .Call("t_serial", 0.5)
        shell <- function() system("sleep 0.5")
        clocks <- function() {
          path <- "/proc/self/schedstat"
          queued_ns <- if (file.exists(path)) scan(path, quiet = TRUE)[[2]] else 0
          c(elapsed = proc.time()[["elapsed"]], queued = queued_ns / 1e9)
        }
        took <- function(code) {
          before <- clocks()
          code
          clocks() - before
        }
        p <- nprof::profile(seconds <- list(took(sleeper()), took(worker()), took(shell())))
        list(p = p, seconds = seconds)
      },
      libraries = threads_library(), timer = timer
    )
    rows <- nprof::summary(run$p)
    rownames(rows) <- make.unique(rows$name)
    # A busy machine can stretch a wait, but only as far as the clock saw. And the half second may
    # begin while R is queued for a processor, which is not waiting.
    for (i in c(1, 3)) {
      waited <- rows[c("sleeper", "", "shell")[[i]], "wait"]
      expect_gt(waited, 0.5 - run$seconds[[i]][["queued"]] - 0.03)
      expect_lt(waited, run$seconds[[i]][["elapsed"]] + 0.03)
    }
    expect_equal(rows["worker", "total"], 0.5, tolerance = 0.05)
    expect_lt(rows["worker", "wait"], 0.03)
    waits <- chain_seconds(run$p, "wait")
    expect_match(names(waits)[1:2], "(sleeper > Sys.sleep|shell > system) > .*<wait>$")
    expect_false(any(grepl("<truncated>", names(waits)[1:2])))
    expect_output(print(run$p), "wait")
  })

  test_that(paste("a loop of poll and nanosleep sees no EINTR, with timer", timer), {
    run <- in_new_r({
      p <- nprof::profile(interrupted <- .Call("t_poll", 300), interval = 0.0001)
      list(p = p, interrupted = interrupted)
    }, libraries = threads_library(), timer = timer)
    expect_equal(run$interrupted, 0)
    rows <- nprof::summary(run$p)
    expect_gt(rows$wait[rows$name == "t_poll"], 0.8 * 300 * 0.0013)
  })
}
