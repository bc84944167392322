# Stacks that are hard to walk.

for (timer in timer_options) {
  test_that(paste("alloca, realigned and signal frames are walked, with timer", timer), {
    p <- in_new_r({
      job <- function() .Call("u_odd_frames", 0.1)
      nprof::profile(job(), interval = 0.0001)
    }, libraries = fixture_library("unwind"), timer = timer)
    expect_match(
      names(chain_seconds(p))[[1]],
      "^job > u_odd_frames > (raise|gsignal) > .*u_handler > u_realigned > u_alloca > u_leaf$"
    )
    expect_equal(total_seconds(subset(p, focus = "u_handler"), "<truncated>"), 0)
    expect_equal(total_seconds(p, "u_handler"), 0.1, tolerance = 0.1)
  })

  test_that(paste("a stack past the depth limit keeps both ends, with timer", timer), {
    p <- in_new_r({
      job <- function() .Call("u_deep", 1e5, 0.2)
      nprof::profile(job(), interval = 0.0001)
    }, libraries = fixture_library("unwind"), timer = timer)
    rows <- as.data.frame(subset(p, focus = "u_leaf"))
    names <- rle(rows$name[rows$stack == rows$stack[which.max(rows$cpu)]])$values
    expect_equal(names[1:6], c("job", "u_deep", "u_descend", "<truncated>", "u_descend", "u_leaf"))
    expect_true("deep" %in% p$notes$topic)
  })

  test_that(paste("code that cannot be unwound is a marked gap, with timer", timer), {
    skip_if_not(R.version$arch == "x86_64")
    p <- in_new_r({
      job <- function() .Call("u_hostile", 0.4)
      nprof::profile(job(), interval = 0.0001)
    }, libraries = fixture_library("unwind"), timer = timer)
    chains <- names(chain_seconds(p))
    leaves <- c("u_bare", "u_clobbering", "<unknown code>")
    expect_equal(setdiff(paste("job > <truncated> >", leaves), chains), character())
    expect_match(
      grep(paste(leaves, collapse = "|"), chains, value = TRUE),
      "^job > (<truncated>|u_hostile) > (u_bare|u_clobbering|<unknown code>)$"
    )
  })

  test_that(paste("fibers and threads with small stacks are sampled, with timer", timer), {
    p <- in_new_r({
      job <- function() {
        .Call("u_small_stack", 0.2, 0)
        .Call("u_small_stack", 0.2, 32768)
        .Call("u_fiber", 0.2)
      }
      nprof::profile(job(), interval = 0.0001)
    }, libraries = fixture_library("unwind"), timer = timer)
    chains <- chain_seconds(p)
    expect_gt(chains[["job > <truncated> > u_leaf"]], 0.1)
    expect_match(names(chains), "on_small_stack( > u_descend){21} > u_leaf$", all = FALSE)
    # On aarch64 the smallest stack is 128 kB, which has room for a signal.
    expect_equal("small_stack" %in% p$notes$topic, R.version$arch == "x86_64")
    expect_equal(sum(p$stacks$cpu), 0.6, tolerance = 0.1)
  })
}

test_that("the callers of OpenBLAS's assembly kernels are recovered", {
  skip_if_not(R.version$arch == "x86_64", "needs x86-64")
  blas <- file.path(withr::local_tempdir(), "libopenblas_like.so")
  file.copy(fixture_library("unwind"), blas)
  p <- in_new_r({
    job <- function() .Call("u_kernels", 0.4)
    nprof::profile(job())
  }, libraries = blas)
  chains <- chain_seconds(p)
  whole <- paste0("job > u_kernels > k_", c("frameless", "framed", "aligned"))
  expect_equal(setdiff(whole, names(chains)), character())
  expect_gt(sum(chains[whole]), 0.95 * 0.4)
})

test_that("samples that cost more than the interval are thinned, and the profile says so", {
  p <- in_new_r({
    job <- function() .Call("u_restless", 50000, 400)
    nprof::profile(job(), interval = 0.0001)
  }, libraries = fixture_library("unwind"))
  skip_if_not(p$info$timer == "fine", "ticks are too far apart")
  expect_true("skipped" %in% p$notes$topic)
  # The rest is the handler's own time, which is held to a fifth, and the skipped end of the run.
  expect_gt(total_seconds(p, "u_wander"), 0.8 * (sum(p$stacks$cpu) - 0.1))
})

test_that("real model fits are whole to the root", {
  skip_if_not_installed("mgcv")
  p <- in_new_r({
    set.seed(1)
    data <- data.frame(x = runif(2e4), z = runif(2e4))
    data$y <- rbinom(2e4, 1, plogis(sin(6 * data$x)))
    nprof::profile(c(mgcv::gam(y ~ s(x) + s(z), binomial, data), smooth.spline(data$x, data$z)))
  })
  expect_lt(total_seconds(p, "<truncated>"), 0.005 * sum(p$stacks$cpu) + 0.004)
  expect_match(names(chain_seconds(p)), "^gam > .*gam.fit3 > pls_fit1 > ", all = FALSE)
})
