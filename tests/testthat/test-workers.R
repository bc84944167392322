for (timer in timer_options) {
  test_that(paste("forks stand under mclapply, with the timer", timer), {
    got <- with_workers(timer = timer, {
      job <- function() parallel::mclapply(c(1, 1), task, mc.cores = 2)
      p <- nprof::profile(value <- job())
      list(p = p, value = value)
    })
    expect_equal(got$value, list(2, 2))
    expect_workers(got$p, 2)
    expect_burnt(got$p, "^job > mclapply > task$", 2)
    pids <- got$p$processes$pid[-1]
    by_process <- nprof::summary(got$p, by = "process")
    expect_equal(by_process$self[match(pids, by_process$pid)], c(1, 1), tolerance = 0.1)
    expect_burnt(subset(got$p, pid = pids[[1]]), "task", 1)
  })

  test_that(paste("a cluster's workers are split between its calls, with the timer", timer), {
    got <- with_workers(timer = timer, {
      first <- function(cl) parallel::parLapply(cl, c(0.3, 0.3), task)
      second <- function(cl) parallel::clusterApply(cl, c(0.15, 0.15), task)
      lapply(c(parallel::makePSOCKcluster, parallel::makeForkCluster), function(make) {
        p <- nprof::profile({
          cl <- make(2)
          value <- c(first(cl), second(cl))
          Sys.sleep(0.2)
          parallel::stopCluster(cl)
        })
        list(p = p, value = value)
      })
    })
    for (run in got) {
      expect_equal(run$value, list(0.6, 0.6, 0.3, 0.3))
      expect_workers(run$p, 2)
      expect_burnt(run$p, "^first > parLapply > task$", 0.6)
      expect_burnt(run$p, "^second > clusterApply > task$", 0.3)
      # Both workers sat idle through the sleep.
      idle <- subset(run$p, pid = run$p$processes$pid[-1], drop = "task")
      expect_lt(sum(idle$stacks$wait), 0.2)
    }
  })
}

test_that("callr's processes are profiled, whenever callr is loaded", {
  got <- with_workers({
    job <- function() callr::r(task, list(0.3))
    lapply(1:2, function(i) list(p = nprof::profile(value <- job()), value = value))
  })
  for (run in got) {
    expect_equal(run$value, 0.6)
    expect_workers(run$p, 1)
    expect_burnt(run$p, "^job > r > task$", 0.3, burns = 1)
  }
})

test_that("future's sessions are profiled", {
  skip_if_not_installed("future")
  got <- with_workers({
    job <- function() future::value(list(future::future(task(0.4)), future::future(task(0.4))))
    p <- nprof::profile({
      future::plan("multisession", workers = 2)
      value <- job()
      future::plan("sequential")
    })
    list(p = p, value = value)
  })
  expect_equal(got$value, list(0.8, 0.8))
  # Some versions start one more R, to try it out.
  expect_equal(statuses(got$p)[["missing"]], 0)
  expect_burnt(got$p, "^job > ((future|value) > )?task$", 0.8)
})

test_that("mirai's daemons are profiled", {
  skip_if_not_installed("mirai")
  got <- with_workers({
    job <- function() mirai::collect_mirai(mirai::mirai_map(c(0.4, 0.4), task))
    p <- nprof::profile({
      mirai::daemons(2)
      value <- job()
      mirai::daemons(0)
      Sys.sleep(0.5)
    })
    list(p = p, value = value)
  })
  expect_equal(got$value, list(0.8, 0.8))
  expect_equal(statuses(got$p)[["missing"]], 0)
  expect_burnt(got$p, "^job > ([a-z_]+ > )?task$", 0.8)
})

test_that("a fork's stacks begin as its parent's do", {
  p <- with_workers({
    start <- function(seconds) {
      task(seconds)
      parallel::mcparallel(task(seconds))
    }
    nprof::profile(parallel::mccollect(lapply(c(0.1, 0.1), start)))
  })
  chains <- names(chain_seconds(subset(p, focus = "worker_burn"), kinds = "R"))
  expect_length(unique(sub("start > .*", "", chains)), 1)
  expect_burnt(p, "lapply > start > mcparallel > task$", 0.2)
})

test_that("workers' workers stand under the calls that used them", {
  p <- with_workers({
    forks <- function(task) parallel::mclapply(c(0.15, 0.15), task, mc.cores = 2)
    in_forks <- function() parallel::mclapply(1:2, function(i) forks(task), mc.cores = 2)
    in_started <- function() callr::r(function(forks, task) forks(task), list(forks, task))
    starts <- function(task) callr::r(task, list(0.2))
    twice <- function() callr::r(function(starts, task) starts(task), list(starts, task))
    nprof::profile({
      in_forks()
      in_started()
      twice()
    })
  })
  expect_workers(p, 6 + 3 + 2)
  expect_burnt(p, "^in_forks > mclapply > .* > forks > mclapply > task$", 0.6, burns = 4)
  expect_burnt(p, "^in_started > r > .* > forks > mclapply > task$", 0.3)
  expect_burnt(p, "^twice > r > .* > starts > r > task$", 0.2, burns = 1)
})

test_that("a background worker does not stand under unrelated work", {
  p <- with_workers({
    unrelated <- function(process) while (file.size(process) == 0) sum(runif(1e4))
    job <- function() {
      file.create(done <- tempfile())
      process <- callr::r_bg(function(task, done) cat(task(0.3), file = done), list(task, done))
      unrelated(done)
      process$wait()
    }
    nprof::profile(job())
  })
  expect_burnt(p, "^job > ", 0.3, burns = 1)
  expect_equal(burnt_under(p, "unrelated"), 0)
})

test_that("many brief forks lose nothing", {
  p <- with_workers({
    nprof::profile(parallel::mclapply(rep(0.02, 30), task, mc.cores = 2, mc.preschedule = FALSE))
  })
  expect_workers(p, 30)
  expect_gte(sum(subset(p, pid = p$processes$pid[-1])$stacks$cpu), 0.6 * 0.95)
})

test_that("a worker can make a profile of its own, and both have its time", {
  got <- with_workers({
    inner <- function(task) {
      task(0.1)
      p <- nprof::profile(task(0.2))
      task(0.1)
      p
    }
    forked <- function() parallel::mccollect(parallel::mcparallel(inner(task)))[[1]]
    started <- function() callr::r(inner, list(task))
    p <- nprof::profile(own <- list(forked(), started()))
    list(p = p, own = own)
  })
  for (p in got$own) {
    expect_workers(p, 0)
    expect_burnt(p, "^[^>]+$", 0.2, burns = 1)
  }
  expect_workers(got$p, 2)
  expect_burnt(got$p, "^forked > ", 0.4, burns = 3)
  expect_burnt(got$p, "^started > r > ", 0.4, burns = 3)
})

test_that("a killed worker is missing, and what it did is kept", {
  got <- with_workers({
    work <- function(dies, task) {
      task(0.2)
      Sys.sleep(0.2)
      if (dies) tools::pskill(Sys.getpid(), tools::SIGKILL)
    }
    list(
      nprof::profile(suppressWarnings(parallel::mclapply(0:1, work, task, mc.cores = 2))),
      nprof::profile(for (dies in 0:1) try(callr::r(work, list(dies, task)), silent = TRUE))
    )
  })
  for (p in got) {
    expect_workers(p, 1, missing = 1)
    expect_burnt(p, "work > task$", 0.4)
    expect_output(print(p), "missing from 1 worker")
  }
})

test_that("workers record memory if the profile does", {
  p <- with_workers({
    allocate <- function(i) length(double(1e7))
    nprof::profile(memory = TRUE, {
      parallel::mclapply(1:2, allocate, mc.cores = 2)
      callr::r(allocate, list(1))
    })
  })
  expect_workers(p, 3)
  for (pid in p$processes$pid[-1]) {
    expect_equal(sum(subset(p, pid = pid, focus = "double")$stacks$alloc), 8e7, tolerance = 0.05)
  }
})

test_that("workers = FALSE leaves other processes alone", {
  got <- with_workers({
    look <- function(i) c(Sys.getenv("NPROF_PROFILE"), length(dir("/proc/self/task")))
    p <- nprof::profile(seen <- parallel::mclapply(1:2, look, mc.cores = 2), workers = FALSE)
    list(p = p, seen = seen)
  })
  expect_workers(got$p, 0)
  expect_equal(got$seen[[1]], c("", "1"))
})

test_that("splitting a worker among calls conserves every total", {
  withr::local_seed(5)
  whole <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
  for (calls in c(1, 2, 7)) {
    times <- whole$info$started + sort(stats::runif(20, 0, whole$info$elapsed))
    uses <- list(time = c(-Inf, times), under = sample(calls, 21, replace = TRUE))
    pieces <- nprof:::split_by_use(list(profile = whole, launcher = 1L), uses)
    expect_equal(length(pieces) > 1, calls > 1)
    joined <- nprof:::merge_profiles(lapply(pieces, `[[`, "profile"))
    expect_equal(colSums(joined$stacks[nprof:::measures]), colSums(whole$stacks[nprof:::measures]))
    expect_equal(nrow(joined$timeline), nrow(whole$timeline))
    expect_equal(joined$regions, whole$regions)
  }
})
