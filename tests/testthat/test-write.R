text_extensions <- c(".Rprof", ".folded", ".json", ".callgrind", ".dot")

test_that("the extension chooses the format, unless `format` does", {
  expect_identical(output_format("a.b.OUT", NULL), "Rprof")
  expect_identical(output_format("a.pb.gz", NULL), "pprof")
  expect_identical(output_format("a.folded.gz", NULL), "folded")
  expect_identical(output_format("a.json", "dot"), "dot")
  expect_error(output_format("a.txt", NULL), "Give `format`", class = "nprof_error_argument")
  expect_error(output_format("a.rds", "svg"), "one of", class = "nprof_error_argument")
})

test_that("rds keeps the whole profile, and readRDS() reads it", {
  p <- random_profile(1)
  expect_identical(readRDS(local_export(p, ".rds", own = "stats")), p)
})

test_that("`frames` and `weight` choose what is written", {
  p <- text_profile("f > doTryCatch~ > g" = 0.002, "f > <wait>" = 0.003, alloc = c(64, 0))
  folded <- function(...) readLines(local_export(p, ".folded", ...))
  expect_identical(folded(), "f;g 2")
  expect_identical(folded(frames = "all"), "f;doTryCatch;g 2")
  expect_identical(folded(weight = "wait"), "f;<wait> 3")
  expect_identical(folded(weight = "alloc"), "f;g 64")
  expect_error(local_export(p, ".Rprof", weight = "alloc"), class = "nprof_error_argument")
  expect_error(local_export(text_profile(f = 1), ".folded", weight = "peak"), "memory = TRUE")
})

test_that("remainders carry over, so each branch keeps its total", {
  withr::local_seed(1)
  seconds <- stats::runif(200, 0, 0.0009)
  p <- text_profile(stats::setNames(seconds, paste0(c("a", "b"), " > f", 1:200)))
  p$stacks$samples <- rep(0.4, 200)
  for (extension in c(".Rprof", ".folded")) {
    back <- read_profile(local_export(p, extension))
    error <- by_name(back, "total_cpu")[c("a", "b")] - by_name(p, "total_cpu")[c("a", "b")]
    expect_lte(max(abs(error)), back$info$interval)
  }
})

test_that("any name comes back from the formats that are read", {
  for (extension in c(".rds", ".Rprof", ".folded", ".Rprof.gz")) {
    back <- read_profile(local_export(hostile_profile(), extension))
    expect_equal(stack_seconds(back), stack_seconds(hostile_profile()))
  }
  expect_setequal(back$frames$file, hostile_profile()$frames$file)
})

test_that("files do not depend on the locale or on options", {
  p <- hostile_profile()
  for (extension in c(text_extensions, ".pb.gz")) {
    usual <- file_bytes(local_export(p, extension))
    withr::with_options(list(OutDec = ",", scipen = -9), withr::with_locale(c(LC_CTYPE = "C"), {
      expect_identical(file_bytes(local_export(p, extension)), usual)
    }))
  }
})

test_that("an empty profile is written in every format", {
  for (extension in c(text_extensions, ".pb.gz", ".rds", ".html")) {
    path <- local_export(new_profile(), extension)
    expect_gt(file.size(path), 0)
    if (extension %in% c(".rds", ".Rprof", ".folded")) {
      expect_identical(nrow(check_profile(read_profile(path))$stacks), 0L)
    }
  }
})
