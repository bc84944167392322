test_that("a call's last sample does not take the next call's workers", {
  p <- text_profile(
    "first > parLapply[parallel]" = 0.001, "second > clusterApply[parallel] > <wait>" = 2,
    parts = list(info = list(started = 0))
  )
  p$timeline$time <- c(1.002, 1)
  worker <- text_profile("task" = 1, parts = list(info = list(started = 1.5)))
  p <- add_workers(p, list(list(profile = shift_pids(worker, 1L), launcher = 100L)))
  expect_equal(stack_seconds(p)[["second > clusterApply > task"]], 1)
})

test_that("a sample late in a wait does not give its workers to the call before", {
  p <- text_profile(
    "first > parLapply[parallel] > <wait>" = 1, "second > clusterApply[parallel] > <wait>" = 2,
    "second > clusterApply[parallel]" = 0.001, parts = list(info = list(started = 0))
  )
  p$timeline$time <- c(0, 1, 2.9)
  worker <- text_profile("task" = 1, parts = list(info = list(started = 1.5)))
  p <- add_workers(p, list(list(profile = shift_pids(worker, 1L), launcher = 100L)))
  expect_equal(stack_seconds(p)[["second > clusterApply > task"]], 1)
})

test_that("waiting that was never seen does not hide the call that a worker belongs to", {
  p <- text_profile(
    "job > r_bg[callr]" = 0.1, "job > other" = 1.9, "<unsampled> > <wait>" = 1,
    parts = list(info = list(started = 0))
  )
  p$timeline$time <- c(0, 0.1, 2)
  worker <- text_profile("task" = 0.5, parts = list(info = list(started = 2.2)))
  p <- add_workers(p, list(list(profile = shift_pids(worker, 1L), launcher = 100L)))
  expect_equal(stack_seconds(p)[["job > task"]], 0.5)
})

test_that("only a long wait in other code takes a background worker", {
  with_wait <- function(seconds) {
    p <- text_profile(
      "job > r_bg[callr]" = 0.1, "job > other > read > <wait>" = seconds, "job > other" = 2,
      parts = list(info = list(started = 0))
    )
    p$timeline$time <- c(0, 0.1, 0.1 + seconds)
    worker <- text_profile("task" = 0.5, parts = list(info = list(started = 0.5)))
    stack_seconds(add_workers(p, list(list(profile = shift_pids(worker, 1L), launcher = 100L))))
  }
  expect_equal(with_wait(0.002)[["job > task"]], 0.5)
  expect_equal(with_wait(1)[["job > other > read > task"]], 0.5)
})
