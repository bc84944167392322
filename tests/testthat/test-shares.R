# Known shares of CPU time come out right, and add up to the CPU clock.

for (timer in timer_options) {
  test_that(paste("functions that burn 1:2:3 get those shares, with timer", timer), {
    run <- in_new_r(
      {
        nprof::profile(NULL)
        p <- nprof::profile({
          before <- .Call("c_cpu_seconds")
          .Call("c_shares", 15)
          used <- .Call("c_cpu_seconds") - before
        })
        list(p = p, used = used)
      },
      libraries = fixture_library("chains"), timer = timer
    )
    expect_share(total_seconds(run$p, "one_part"), run$p, 1 / 6)
    expect_share(total_seconds(run$p, "two_parts"), run$p, 2 / 6)
    expect_share(total_seconds(run$p, "three_parts"), run$p, 3 / 6)
    if (!is_emulated) expect_equal(sum(run$p$stacks$cpu), run$used, tolerance = 0.03)
    if (timer == "tick") expect_equal(run$p$info$timer, "tick")
  })

  test_that(paste("time in system calls gets its share, with timer", timer), {
    p <- in_new_r({
      nprof::profile(.Call("c_half_in_kernel", 30))
    }, libraries = fixture_library("chains"), timer = timer)
    expect_share(total_seconds(p, "in_kernel"), p, 1 / 2)
  })

  test_that(paste("lines get their shares, with timer", timer), {
    p <- in_new_r({
      nprof::profile(.Call("c_lines", 20))
    }, libraries = fixture_library("chains"), timer = timer)
    text <- readLines(test_path("fixtures", "chains", "chains.c"))
    lines <- nprof::summary(p, by = "line")
    lines <- lines[lines$name == "c_lines", ]
    expect_share(lines$total[lines$line == grep("// a quarter", text)], p, 1 / 4)
    expect_share(lines$total[lines$line == grep("// three quarters", text)], p, 3 / 4)
  })
}

test_that("totals are right at any interval", {
  # Half way between two of the slowest samples: one that fell just after the burn would take 50 ms.
  profiles <- in_new_r({
    lapply(
      c(0.0001, 0.003, 0.05), function(interval) nprof::profile(.Call("c_burn", 0.325), interval)
    )
  }, libraries = fixture_library("chains"))
  for (p in profiles) expect_equal(total_seconds(p, "c_leaf"), 0.325, tolerance = 0.03)
  expect_lte(cpu_samples(profiles[[3]]), 6)
})
