on_host <- function(host, seconds, status = "main") {
  text_profile("work" = seconds, parts = list(
    info = list(started = 0), processes = list(host = host, status = status)
  ))
}

test_that("c() keeps apart equal ids on two hosts, and only those", {
  p <- c(on_host("a", 1), on_host("b", 2), on_host("a", 4), on_host("b", 8), on_host("c", 16))
  rows <- nprof::summary(p, by = "process")
  expect_equal(column_by(rows, "self", "host"), c(c = 16, b = 10, a = 5))
  expect_identical(rows$pid, c(20000100L, 10000100L, 100L))
  expect_identical(p$threads$thread, p$threads$pid)
  expect_equal(sum(subset(p, pid = 10000100)$stacks$cpu), 10)
})

test_that("a cluster's workers stay apart from each other and from the session", {
  p <- on_host("a", 1)
  part <- function(p, launcher) list(profile = p, launcher = launcher)
  child <- shift_pids(on_host("c", 8, "worker"), 1L)
  parts <- separate_members(p, list(list(pid = 100L), list(pid = 100L)), list(
    list(part(on_host("b", 2, "worker"), 100L)),
    list(part(on_host("c", 4, "worker"), 100L), part(child, 100L))
  ))
  expect_identical(vapply(parts, `[[`, 0L, "launcher"), c(100L, 100L, 20000100L))
  rows <- nprof::summary(add_workers(p, parts), by = "process")
  expect_equal(rows$self, c(8, 4, 2, 1))
  expect_equal(rows$host, c("c", "c", "b", "a"))
})
