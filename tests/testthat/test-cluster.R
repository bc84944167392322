test_that("a running cluster is profiled, again and again, and is left as it was", {
  got <- with_workers({
    first <- function(cl) parallel::parLapply(cl, c(0.3, 0.3), task)
    second <- function(cl) parallel::clusterApply(cl, c(0.15, 0.15), task)
    lapply(c(parallel::makePSOCKcluster, parallel::makeForkCluster), function(make) {
      cl <- make(2)
      on.exit(parallel::stopCluster(cl))
      parallel::clusterExport(cl, "task")
      state <- function() {
        parallel::clusterEvalQ(cl, list(ls(), search(), Sys.getenv(), dir(tempdir(), "^nprof")))
      }
      before <- state()
      nprof::profile_cluster(cl, NULL)
      p <- nprof::profile_cluster(cl, value <- c(first(cl), second(cl)))
      list(p = p, value = value, same = identical(state(), before))
    })
  })
  for (run in got) {
    expect_equal(run$value, list(0.6, 0.6, 0.3, 0.3))
    expect_true(run$same)
    expect_workers(run$p, 2)
    expect_burnt(run$p, "^first > parLapply > task$", 0.6)
    expect_burnt(run$p, "^second > clusterApply > task$", 0.3)
  }
})

test_that("a worker's clock may be wrong", {
  p <- with_workers({
    cl <- parallel::makeCluster(1)
    parallel::clusterEvalQ(cl, {
      now <- Sys.time
      unlockBinding("Sys.time", baseenv())
      assign("Sys.time", function() now() + 3600, baseenv())
      real <- nprof:::merge_recording
      utils::assignInNamespace("merge_recording", ns = "nprof", function(...) {
        p <- real(...)
        p$info$started <- p$info$started + 3600
        p
      })
    })
    first <- function() parallel::clusterCall(cl, task, 0.2)
    second <- function() parallel::clusterCall(cl, task, 0.2)
    p <- nprof::profile_cluster(cl, c(first(), second()))
    parallel::stopCluster(cl)
    p
  })
  expect_burnt(p, "^first > ", 0.2, burns = 1)
  expect_burnt(p, "^second > ", 0.2, burns = 1)
})

test_that("a worker that lacks nprof or dies is missing, and the rest are kept", {
  got <- with_workers({
    cl <- parallel::makeCluster(3)
    parallel::clusterExport(cl, "task")
    pids <- unlist(parallel::clusterCall(cl, Sys.getpid))
    parallel::clusterEvalQ(cl[2], .libPaths(character(), include.site = FALSE))
    lacks <- !parallel::clusterEvalQ(cl[2], nzchar(system.file(package = "nprof")))[[1]]
    error <- tryCatch(error = conditionMessage, nprof::profile_cluster(cl, {
      parallel::clusterCall(cl, task, 0.2)
      parallel::clusterCall(cl, function(dies) if (Sys.getpid() == dies) quit(), pids[[1]])
    }))
    parallel::stopCluster(cl[-1])
    list(p = nprof::last_profile(), error = error, pids = pids, lacks = lacks)
  })
  skip_if_not(got$lacks, "nprof is in R's own library")
  expect_match(got$error, "connection")
  expect_true(got$p$info$partial)
  processes <- got$p$processes
  expect_equal(processes$status[match(got$pids, processes$pid)], c("missing", "missing", "worker"))
  expect_burnt(got$p, "^clusterCall > task$", 0.2, burns = 1)
})

test_that("bad arguments are refused", {
  expect_error(profile_cluster(2, 1), "`cl` must be a cluster", class = "nprof_error_argument")
  expect_error(profile_cluster(structure(list(), class = "cluster")), "`expr` is missing")
  daemons <- structure(list(), class = c("miraiCluster", "cluster"))
  expect_error(profile_cluster(daemons, 1), "Start its daemons inside")
})
