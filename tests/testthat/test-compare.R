test_that("a faster function heads the table, though it moved and its library was renamed", {
  before <- text_profile(
    "main > f/native[sourceCpp_2.so]@/tmp/file1.cpp:3" = 2, "main > g" = 1, "main > gone" = 0.002
  )
  after <- text_profile(
    "main > f/native[sourceCpp_13.so]@/tmp/file2.cpp:9" = 1, "main > g" = 1.03, "main > h" = 0.2
  )
  rows <- compare_profiles(before, after)
  expect_equal(column_by(rows, "change"), c(f = -1, h = 0.2, g = 0.03, gone = -0.002, main = 0))
  expect_equal(rows$significant, c(TRUE, TRUE, FALSE, FALSE, FALSE))
  expect_identical(attr(rows, "before"), before)
  expect_snapshot({
    rows
    compare_profiles(after, after)
  })
  expect_error(compare_profiles(before, 1), "`after`", class = "nprof_error_argument")
})

test_that("sampling noise alone is rarely a change, at any pair of rates", {
  withr::local_seed(1)
  seconds <- 1 / seq_len(100)
  p <- text_profile(stats::setNames(seconds, paste0("f", seq_along(seconds))))
  run <- function(interval) {
    p$stacks$samples <- as.double(stats::rpois(length(seconds), seconds / interval))
    p$stacks$cpu <- p$stacks$samples * interval
    p
  }
  for (interval in c(0.001, 0.004)) {
    alarms <- replicate(50, any(compare_profiles(run(0.001), run(interval))$significant))
    # At the promised rate, four alarms in 50 have a chance of 0.2%.
    expect_lt(sum(alarms), 4)
  }
})

test_that("anonymous functions are matched though their lines move", {
  run <- function(blank_lines) {
    line <- blank_lines + 1:2
    text <- paste0(strrep("\n", blank_lines), "Map(function(x) a(x))\nMap(function(x) b(x))\n")
    p <- text_profile(
      stats::setNames(1:2, paste0("function at a.R:", line, ":5@a.R")),
      parts = list(sources = list(file = "a.R", text = text))
    )
    p$functions$line <- line
    p
  }
  expect_equal(compare_profiles(run(0L), run(1L))$change, c(0, 0))
  names_only <- list(functions = run(0L)$functions[c("name", "kind", "library")])
  expect_length(unique(function_keys(names_only)), 2)
})
