test_that("stacks add up", {
  for (seed in 1:5) {
    parts <- list(random_profile(seed), new_profile(), random_profile(seed + 10))
    both <- check_profile(do.call(c, parts))
    seconds <- unlist(lapply(parts, stack_seconds))
    expected <- c(tapply(seconds, names(seconds), sum))
    expect_equal(stack_seconds(both)[names(expected)], expected)
    expect_equal(both$regions$entries, c(4, 100))
    expect_equal(nrow(both$threads), 3)
    expect_false(anyDuplicated(both$functions) || anyDuplicated(both$nodes))
  }
})

test_that("runs follow one another, and the higher peak stands", {
  first <- text_profile(a = 1, b = 2, alloc = 10, peak = 3)
  second <- text_profile(b = 4, alloc = 10, peak = 7, parts = list(info = list(partial = TRUE)))
  both <- c(first, second)
  expect_equal(both$timeline$stack, c(1, 2, 2))
  expect_equal(both$timeline$time, c(0, 1, 3))
  expect_equal(both$stacks$alloc, c(10, 20))
  expect_equal(both$stacks$peak, c(0, 7))
  expect_equal(both$info[c("elapsed", "partial")], list(elapsed = 7, partial = TRUE))
  expect_error(c(first, 1), "`..2`", class = "nprof_error_argument")
})

test_that("each version of an edited file keeps its own lines", {
  run <- function(text, seconds) {
    text_profile("f@a.R:1*" = seconds, parts = list(sources = list(file = "a.R", text = text)))
  }
  two <- c(run("old\n", 8), run("new\n", 4))
  rows <- nprof::summary(c(two, run("newer\n", 2), run("old\n", 1)), "own")
  expect_equal(column_by(rows, "self", "text"), c(old = 9, new = 4, newer = 2))
  expect_equal(rows$file, c("a.R", "a.R (2)", "a.R (3)"))
})

test_that("a profile can be grafted under a node of another", {
  worker <- text_profile("work > fit" = 2, parts = list(threads = list(pid = 7L, thread = 7L)))
  both <- merge_profiles(list(text_profile("main > fork > <wait>" = 1), worker), c(0, 2), c(0, 0.5))
  expect_equal(stack_seconds(both), c("main > fork > <wait>" = 1, "main > fork > work > fit" = 2))
  expect_equal(both$threads$pid[both$stacks$thread], c(100, 7))
  expect_equal(both$timeline$time, c(0, 0.5))
})
