# Every thread's time, under the call that set it to work.

# For each thread, the seconds in stacks that start with `prefix` and reach work().
thread_seconds <- function(p, prefix) {
  seconds <- vapply(p$threads$thread[!is.na(p$threads$thread)], function(id) {
    chains <- chain_seconds(subset(p, thread = id))
    sum(chains[startsWith(names(chains), prefix) & grepl("> work( >|$)", names(chains))])
  }, 0)
  seconds[seconds > 0]
}

for (timer in timer_options) {
  test_that(paste("two threads get equal shares under their caller, with timer", timer), {
    profiles <- in_new_r(
      {
        parallel <- function() .Call("t_openmp", 0.02, 20)
        joined <- function() .Call("t_joined", 0.4, 2, 1)
        serial <- function() .Call("t_serial", 0.03)
        # The second time, the pool's thread is older than the profile.
        list(
          nprof::profile(c(serial(), parallel(), serial())),
          nprof::profile(c(serial(), parallel(), serial())),
          nprof::profile(c(serial(), joined(), serial()))
        )
      },
      libraries = threads_library(), timer = timer,
      env = c(OMP_WAIT_POLICY = "passive", R_ENABLE_JIT = "0")
    )
    callers <- c("parallel > t_openmp", "parallel > t_openmp", "joined > t_joined")
    # Only /proc or perf events can show where the main thread waits for the ones that it joins.
    for (i in seq_len(length(profiles) - is_emulated)) {
      seconds <- thread_seconds(profiles[[i]], callers[[i]])
      expect_length(seconds, 2)
      for (each in seconds) expect_share(each, profiles[[i]], 0.4 / 0.86)
    }
  })

  test_that(paste("400 threads of 3 ms add up, with timer", timer), {
    skip_if_emulated()
    run <- in_new_r(
      {
        nprof::profile(NULL)
        p <- nprof::profile(used <- system.time(.Call("t_joined", 0.003, 2, 200), gcFirst = FALSE))
        list(p = p, used = sum(used[1:2]))
      },
      libraries = threads_library(), timer = timer
    )
    expect_equal(sum(run$p$stacks$cpu), run$used, tolerance = 0.05)
    if (run$p$info$timer == "fine" && reports_births()) {
      expect_lt(total_seconds(run$p, "<unsampled>"), 0.2 * run$used)
    }
  })

  test_that(paste("a thread that blocks signals is <unsampled>, with timer", timer), {
    p <- in_new_r({
      nprof::profile(c(.Call("t_deaf", 0.3), .Call("t_serial", 0.3)))
    }, libraries = threads_library(), timer = timer)
    expect_share(total_seconds(p, "<unsampled>"), p, 1 / 2)
  })

  test_that(paste("a background thread is not charged to later calls, with timer", timer), {
    skip_if_emulated()
    p <- in_new_r(
      {
        launch <- function() .Call("t_detached", 0.2)
        later <- function() Sys.sleep(1)
        job <- function() c(.Call("t_serial", 0.03), launch(), later())
        nprof::profile(job())
      },
      libraries = threads_library(), timer = timer, env = c(R_ENABLE_JIT = "0")
    )
    expect_length(thread_seconds(p, "job > later"), 0)
    caller <- if (p$info$timer == "fine" && reports_births()) "job > launch > t_detached" else "job"
    expect_length(thread_seconds(p, caller), 1)
  })
}

test_that("RcppParallel's workers stand under their R caller", {
  skip_if_not_installed("RcppParallel")
  root <- function(...) system.file(..., package = "RcppParallel")
  library <- fixture_library(
    "tbb", flags = paste0("-DRCPP_PARALLEL_USE_TBB=1 -I", shQuote(root("include"))),
    libs = utils::capture.output(RcppParallel::RcppParallelLibs())
  )
  for (timer in timer_options) {
    p <- in_new_r({
      loadNamespace("RcppParallel")
      dyn.load(path)
      job <- function() .Call("tbb_run", 0.004, 200)
      nprof::profile(job())
    }, path = library, timer = timer, env = c(RCPP_PARALLEL_NUM_THREADS = "2"))
    seconds <- thread_seconds(p, "job > tbb_run")
    expect_length(seconds, 2)
    expect_equal(sum(seconds), total_seconds(p, "work"), tolerance = 0.03)
  }
})

test_that("spinning is named, and is not the user's", {
  p <- in_new_r({
    nprof::profile(.Call("t_lopsided", 0.3))
  }, libraries = threads_library(),
  env = c(OMP_WAIT_POLICY = "active", GOMP_SPINCOUNT = "infinite"))
  spinner <- subset(p, thread = p$threads$thread[[2]])
  expect_gt(total_seconds(spinner, "<OpenMP spin>"), 0.9 * cpu_in_stacks(spinner))
  expect_output(print(p), "threads.*work.*OMP_")
})

test_that("a threaded OpenBLAS job adds up, whole, under its caller", {
  skip_unless_openblas()
  run <- in_new_r({
    m <- matrix(runif(n^2), n)
    job <- function() for (i in 1:5) m %*% m
    nprof::profile(NULL)
    p <- nprof::profile(used <- system.time(job(), gcFirst = FALSE))
    list(p = p, used = sum(used[1:2]))
  }, n = if (is_emulated) 250 else 1500, env = c(OPENBLAS_NUM_THREADS = "2"))
  if (!is_emulated) expect_equal(sum(run$p$stacks$cpu), run$used, tolerance = 0.03)
  chains <- chain_seconds(run$p)
  in_kernel <- chains[grepl("dgemm_kernel", names(chains))]
  expect_gt(sum(in_kernel), 0.2 * run$used)
  whole <- grepl("^system.time > job > %[*]% > dgemm", names(in_kernel)) &
    !grepl("<truncated>", names(in_kernel))
  expect_gt(sum(in_kernel[whole]), 0.95 * sum(in_kernel))
})
