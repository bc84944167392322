# On a busy machine any of nprof's code may lose the processor, and no time may move for that.

skip_if_emulated()

for (timer in timer_options) {
  test_that(paste("time off the processor is not a sample's cost, with timer", timer), {
    p <- in_new_r(
      {
        nprof::profile({
          .C("stall_handler", 2L)
          .Call("c_shares", 1)
        })
      },
      libraries = c(fixture_library("chains"), fixture_library("stalls")), timer = timer,
      env = c(LD_PRELOAD = fixture_library("stalls"))
    )
    expect_gt(p$info$elapsed - sum(p$stacks$cpu), 0.19)
    expect_false("skipped" %in% p$notes$topic)
  })
}

test_that("the stop waits for a running worker's collector", {
  p <- with_workers(
    {
      nprof::profile({
        cl <- parallel::makeForkCluster(1)
        parallel::clusterCall(cl, function() {
          .C("stall_collector")
          task(0.15)
        })
      })
    },
    libraries = fixture_library("stalls"), env = c(LD_PRELOAD = fixture_library("stalls"))
  )
  expect_burnt(p, "task$", 0.15, burns = 1)
})
