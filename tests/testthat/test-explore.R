p <- text_profile("main* > f" = 1)

test_that("printing opens the viewer, or else the browser", {
  page <- explore_profile(p)
  opened <- NULL
  withr::local_options(viewer = function(path) opened <<- path, browser = function(url) stop("no"))
  expect_invisible(print(page))
  expect_equal(dirname(dirname(opened)), tempdir())
  expect_equal(readLines(opened, encoding = "UTF-8"), as.character(page))

  withr::local_options(viewer = NULL, browser = function(url) opened <<- paste("browser", url))
  expect_message(print(page), "The page is in")
  expect_match(opened, "^browser .*html$")
})

test_that("a script is told how to keep the page", {
  skip_if(interactive())
  withr::local_options(viewer = NULL, browser = "false")
  expect_message(print(explore_profile(p)), "write_profile")
})

test_that("bad arguments are refused", {
  expect_error(explore_profile(1), class = "nprof_error_argument")
  expect_error(explore_profile(p, frames = "some"), class = "nprof_error_argument")
  expect_error(explore_profile(p, height = "tall"), class = "nprof_error_argument")
  expect_error(explore_profile(p, own = "absent"), class = "nprof_error_unknown")
  expect_error(explore_profile(compare_profiles(p, p)["name"]), "compare_profiles")
})

test_that("own sources that the profile lacks are found in a folder", {
  folder <- withr::local_tempdir()
  writeLines("the first text", file.path(folder, "a.R"))
  writeLines("the second text", file.path(folder, "b.c"))
  lined <- text_profile("f@/gone/a.R:1* > g/native@/other/b.c:1" = 1)
  found <- function(...) grep("the .* text", as.character(explore_profile(...)), value = TRUE)
  expect_match(found(lined, sources = folder), "\"the first text\",\"\"$", all = FALSE)
  expect_false(any(grepl("the first text", found(lined))))
  expect_error(explore_profile(lined, sources = "absent"), class = "nprof_error_argument")
})

test_that("the page is the same in a C locale", {
  p$functions$name[[1]] <- "caf\u00e9"
  bytes <- function() readBin(page_file(p), "raw", 1e6)
  expect_equal(withr::with_locale(c(LC_CTYPE = "C"), bytes()), bytes())
})

test_that("a document that is not HTML gets a plot", {
  skip_if_not_installed("knitr")
  withr::local_dir(withr::local_tempdir())
  text <- knitr::knit(text = c("<<>>=", "explore_profile(p)", "@"), quiet = TRUE)
  expect_match(text, "includegraphics")
  expect_false(grepl("iframe", text))
})
