# Child processes, at the shortest interval.

for (timer in timer_options) {
  test_that(paste("children inherit nothing from the sampler, with the timer", timer), {
    got <- with_workers(timer = timer, libraries = fixture_library("workers"), {
      report <- paste(
        "exec 2>&1; cat /proc/$$/timers; cd /proc/$$/fd; echo *;",
        "exec grep -E '^(Threads|SigPnd|ShdPnd|SigBlk|SigIgn)' /proc/self/status"
      )
      ways <- list(
        system = function() system(report, intern = TRUE),
        timeout = function() system(report, intern = TRUE, timeout = 60),
        pipe = function() {
          connection <- pipe(report)
          on.exit(close(connection))
          readLines(connection)
        },
        processx = function() processx::run("sh", c("-c", report))$stdout,
        fork = function() {
          path <- tempfile()
          c(.C("fork_then_exec", report, path, status = as.integer(1))$status, readLines(path))
        }
      )
      run <- function(times) {
        lapply(ways, function(way) unique(replicate(times, way(), simplify = FALSE)))
      }
      run(1)
      plain <- run(2)
      busy <- "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"
      p <- nprof::profile(interval = 0.0001, {
        profiled <- run(60)
        status <- system(busy)
      })
      list(p = p, plain = plain, profiled = profiled, status = status)
    })
    expect_match(got$plain$system[[1]], "SigBlk", all = FALSE)
    expect_equal(got$plain$fork[[1]][[1]], "0")
    expect_identical(got$profiled, got$plain)
    expect_equal(got$status, 0)
    expect_workers(got$p, 0)
  })

  test_that(paste("a fork may close every descriptor, with the timer", timer), {
    p <- with_workers(timer = timer, libraries = fixture_library("workers"), {
      done <- tempfile()
      nprof::profile(interval = 0.0001, {
        parallel::mcparallel(detached = TRUE, {
          .C("close_everything")
          task(0.2)
          file.create(done)
        })
        while (!file.exists(done)) Sys.sleep(0.05)
      })
    })
    expect_workers(p, 1)
    expect_burnt(p, "^mcparallel > task$", 0.2, burns = 1)
  })

  test_that(paste("forks may start profiles of their own, with the timer", timer), {
    got <- with_workers(timer = timer, {
      own <- function(i) nprof::profile(task(0.02), interval = 0.0001)$processes$status
      p <- nprof::profile(interval = 0.0001, {
        value <- parallel::mclapply(1:8, own, mc.cores = 2, mc.preschedule = FALSE)
      })
      list(p = p, value = value)
    })
    expect_equal(got$value, as.list(rep("main", 8)))
    expect_workers(got$p, 8)
  })

  test_that(paste("mclapply works after threaded data.table work, with the timer", timer), {
    skip_if_not_installed("data.table")
    got <- with_workers(timer = timer, {
      data.table::setDTthreads(2)
      set.seed(1)
      rows <- data.table::data.table(k = sample(1000, 5e5, TRUE), x = runif(5e5))
      sums <- function(i) sum(rows[order(x), list(s = sum(x)), by = k]$s[seq_len(i)])
      job <- function() c(sums(1), parallel::mclapply(2:3, sums, mc.cores = 2))
      p <- nprof::profile(profiled <- replicate(3, job()), interval = 0.0001)
      list(p = p, profiled = profiled, plain = replicate(3, job()))
    })
    expect_identical(got$profiled, got$plain)
    expect_workers(got$p, 6)
  })
}

# A signal that comes faster than the kernel can copy the page tables restarts fork() for ever.
test_that("mclapply works from a heap of 3 GB, with either timer", {
  skip_on_cran()
  skip_unless_sampling()
  available <- grep("^MemAvailable", readLines("/proc/meminfo"), value = TRUE)
  free_kb <- as.double(gsub("\\D", "", available))
  skip_if(free_kb < 6e6, "too little memory")
  got <- with_workers(timers = timer_options, {
    heap <- double(3e9 / 8)
    lapply(timers, function(timer) {
      options(nprof.timer = timer)
      p <- nprof::profile(interval = 0.0001, {
        value <- parallel::mclapply(1:2, function(i) heap[[i]] + task(0.1), mc.cores = 2)
      })
      list(p = p, value = value)
    })
  })
  for (run in got) {
    expect_equal(run$value, list(0.2, 0.2))
    expect_workers(run$p, 2)
    expect_burnt(run$p, "task$", 0.2)
  }
})
