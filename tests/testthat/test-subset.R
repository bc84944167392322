p <- text_profile(
  "main > a/region > x~" = 1, "main > b/region > <GC>" = 2, "main > b/region" = 4, "work" = 8,
  thread = c(1, 1, 2, 3),
  parts = list(
    threads = list(pid = c(100L, 100L, 102L), name = c("R", "omp", "R")),
    regions = list(name = c("a", "b"), entries = c(3, 5))
  )
)
kept <- function(...) check_profile(subset(p, ...))$stacks$cpu

test_that("conditions choose whole stacks", {
  expect_equal(kept(), c(1, 2, 4, 8))
  expect_equal(kept(focus = c("x", "work")), c(1, 8))
  expect_equal(kept(focus = "main", drop = "<GC>"), c(1, 4))
  expect_equal(kept(thread = c(101, 102)), c(4, 8))
  expect_equal(kept(thread = "omp"), 4)
  expect_equal(kept(pid = 100, drop = "a"), c(2, 4))
  expect_equal(kept(focus = "a", drop = "a"), numeric())
})

test_that("the other tables follow", {
  part <- subset(p, thread = 101)
  expect_equal(stack_seconds(part), c("main > b" = 4))
  expect_equal(part$timeline, data.frame(stack = 1L, time = 3, duration = 4))
  expect_equal(nprof::summary(part, "thread")$name, "omp")
  regions <- nprof::summary(subset(p, drop = "<GC>"), "region")
  expect_equal(column_by(regions, "entries")[c("a", "b")], c(a = 3, b = NA))
})

test_that("mistakes are errors", {
  expect_snapshot({
    show_error(subset(p, thread = 1))
    show_error(subset(p, pid = NA))
    show_error(subset(p, drop = "mian"))
    show_error(subset(p, fokus = "main"))
  })
})
