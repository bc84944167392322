test_that("what is not a profile is refused", {
  expect_snapshot(show_error(nprof::summary(stats::lm(mpg ~ wt, mtcars))))
  expect_error(nprof::summary(1:3), class = "nprof_error_argument")
  expect_error(check_profile(structure(1, class = "nprof_profile")), class = "nprof_error_argument")
})

test_that("a newer format asks for a newer nprof", {
  p <- structure(list(version = 2L), class = "nprof_profile")
  expect_error(print(p), "Update nprof", class = "nprof_error_version")
})

test_that("damage is named", {
  damaged <- function(edit, part) {
    p <- random_profile(1)
    eval(substitute(edit))
    expect_error(nprof::summary(p), part, fixed = TRUE, class = "nprof_error_profile")
  }
  damaged(p$version <- NULL, "version")
  damaged(p$info$memory <- NA, "info$memory")
  damaged(p$info$elapsed <- -1, "info$elapsed")
  damaged(p$nodes <- NULL, "nodes")
  damaged(p$nodes$parent[[3]] <- 3L, "nodes$parent")
  damaged(p$nodes$parent[[3]] <- -1L, "nodes$parent")
  damaged(p$nodes$frame[[1]] <- NA, "nodes$frame")
  damaged(p$functions <- p$functions[1:2, ], "frames$fn")
  damaged(p$functions$kind[[1]] <- "C", "functions$kind")
  damaged(p$functions$name <- factor(p$functions$name), "functions$name")
  damaged(p$stacks$node <- p$stacks$node + 0, "stacks$node")
  damaged(p$stacks$cpu[[1]] <- NaN, "stacks$cpu")
  damaged(p$stacks$cpu[1:2] <- .Machine$double.xmax, "stacks$cpu")
  damaged(p$stacks$wait[[1]] <- -1, "stacks$wait")
  damaged(p$timeline$stack[[1]] <- 0L, "timeline$stack")
})

test_that("any one edit gives a result or a classed error", {
  withr::local_seed(1)
  values <- list(
    integer = list(NA, 0L, -1L, 2L, .Machine$integer.max), double = list(NA, 0, 1e300, 1e-300),
    logical = list(NA, TRUE, FALSE), character = list(NA, "", "\xff\n", "(\\[", "region", "<wait>")
  )
  original <- gibbs_profile(list(
    libraries = list(library = "sourceCpp_2.so", names = TRUE, lines = FALSE, optimised = TRUE),
    regions = list(name = "setup"), notes = list(text = "A note.")
  ))
  read <- 0
  for (table in c("info", names(profile_tables))) {
    for (column in names(original[[table]])) {
      p <- original
      old <- p[[table]][[column]]
      p[[table]][[column]][sample(length(old), ceiling(length(old) / 2))] <-
        sample(values[[typeof(old)]], 1)[[1]]
      expect_no_warning(tryCatch(
        read <- read + (length(read_every_way(p, "gibbs")) > 0),
        nprof_error = identity
      ))
    }
  }
  expect_gt(read, 20)
})

test_that("columns that the user added do no harm", {
  p <- edited <- random_profile(1)
  edited$stacks$mine <- matrix(0, nrow(p$stacks), 2)
  expect_equal(nprof::summary(edited), nprof::summary(p))
  expect_equal(c(edited, p), c(p, p))
})
