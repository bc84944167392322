test_that("there is a row for each frame of each stack", {
  p <- text_profile(
    "f@a.R:2* > x~ > g/native[a.so]@a.c:3^" = 1, "f@a.R:2* > <wait>" = 2,
    thread = 2:1
  )
  expect_equal(as.data.frame(p), data.frame(
    stack = c(1, 1, 2, 2), depth = c(1, 2, 1, 2), leaf = c(FALSE, TRUE, FALSE, TRUE),
    name = c("f", "g", "f", "<wait>"), symbol = c(NA, "g()", NA, NA),
    kind = c("R", "native", "R", "marker"), library = c(NA, "a.so", NA, NA),
    file = c("a.R", "a.c", "a.R", NA), line = c(2, 3, 2, NA),
    inlined = c(FALSE, TRUE, FALSE, FALSE),
    own = c(TRUE, FALSE, TRUE, FALSE), pid = 100, thread = c(101, 101, 100, 100),
    samples = c(1000, 1000, 2000, 2000), cpu = c(1, 1, 0, 0), wait = c(0, 0, 2, 2)
  ))
  expect_equal(as.data.frame(p, frames = "all")$name[1:3], c("f", "x", "g"))
  expect_equal(nrow(as.data.frame(new_profile())), 0)
})

test_that("a data frame that would exhaust memory is refused", {
  nodes <- seq_len(20000)
  p <- text_profile(f = 1)
  p$nodes <- data.frame(parent = nodes - 1L, frame = 1L)
  p$stacks <- new_table(profile_tables$stacks, list(node = nodes))
  expect_error(as.data.frame(p), "200,010,000 rows", class = "nprof_error_limit")
})
