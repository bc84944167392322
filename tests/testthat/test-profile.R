# profile() and its companions, as functions.

test_that("bad arguments get classed errors, and nothing runs", {
  ran <- FALSE
  for (bad in list(list(interval = 0), list(interval = "a"), list(interval = NA),
                   list(interval = 2),
                   list(workers = NA), list(memory = "yes"))) {
    expect_error(
      do.call(nprof::profile, c(alist(ran <- TRUE), bad)), class = "nprof_error_argument"
    )
    expect_error(do.call(profile_start, bad), class = "nprof_error_argument")
  }
  expect_false(ran)
  expect_error(nprof(), class = "nprof_error_argument")
  withr::local_options(nprof.timer = "fast")
  expect_error(nprof(1), "nprof.timer", class = "nprof_error_argument")
})

test_that("a stop with no start, and a nested start, are errors that harm nothing", {
  run <- in_new_r(
    {
      class_of <- function(code) class(tryCatch(code, error = identity))[[1]]
      classes <- c(class_of(nprof::last_profile()), class_of(nprof::profile_stop()))
      p <- nprof::profile({
        classes <- c(
          classes, class_of(nprof::profile(1)), class_of(nprof::profile_start()),
          class_of(nprof::profile_stop())
        )
        .Call("c_burn", 0.1)
      })
      list(classes = classes, p = p)
    },
    libraries = fixture_library("chains")
  )
  expect_equal(
    run$classes,
    paste0("nprof_error_", c("no_profile", "not_running", "nested", "nested", "not_running"))
  )
  expect_equal(total_seconds(run$p, "c_leaf"), 0.1, tolerance = 0.1)
  expect_false(run$p$info$partial)
})

test_that("an error or an interrupt passes through, and leaves a partial profile", {
  runs <- in_new_r(
    {
      mine <- errorCondition("boom", class = "mine")
      failures <- list(function() stop(mine), function() {
        tools::pskill(Sys.getpid(), tools::SIGINT)
        Sys.sleep(10)
      })
      lapply(failures, function(fail) {
        caught <- tryCatch(nprof::profile(c(.Call("c_burn", 0.1), fail())), condition = identity)
        list(caught = caught, p = nprof::last_profile())
      })
    },
    libraries = fixture_library("chains")
  )
  expect_identical(runs[[1]]$caught, errorCondition("boom", class = "mine"))
  expect_s3_class(runs[[2]]$caught, "interrupt")
  for (run in runs) {
    expect_true(run$p$info$partial)
    expect_equal(total_seconds(run$p, "c_leaf"), 0.1, tolerance = 0.1)
  }
})

test_that("the expression runs once, in the caller's frame", {
  run <- in_new_r({
    caller <- function() {
      count <- 0
      nprof::profile(count <- count + 1)
      count
    }
    set.seed(1)
    seed <- .Random.seed
    list(count = caller(), same_seed = identical(seed, .Random.seed))
  })
  expect_equal(run, list(count = 1, same_seed = TRUE))
})

test_that("an expression too short to sample gives a valid, empty profile and a hint", {
  p <- in_new_r({
    nprof::profile(NULL, interval = 1)
  })
  expect_equal(nrow(p$stacks), 0)
  expect_equal(nrow(nprof::summary(p)), 0)
  expect_equal(nrow(as.data.frame(p)), 0)
  expect_output(print(p), "ran too briefly")
})

test_that("attaching nprof masks nothing", {
  run <- in_new_r({
    fit <- lm(dist ~ speed, cars)
    said <- utils::capture.output(library(nprof), type = "message")
    list(
      said = said, homes = c(find("summary"), find("profile")), class = class(summary(fit)),
      ours = class(summary(nprof(NULL)))
    )
  })
  expect_equal(run$said, character())
  expect_equal(run$homes, c("package:base", "package:stats"))
  expect_equal(run$class, "summary.lm")
  expect_true("data.frame" %in% run$ours)
})
