warnings_of <- function(p) {
  whole <- profile_view(p, "all")
  view <- profile_view(p)
  as.character(advice(view, by_function(view), whole, own_charges(whole)))
}

# A second in `name`, a function of the library a.so.
library_warnings <- function(name = "f", flags = "", ...) {
  built <- list(library = "a.so", path = "/home/a.so", names = TRUE, lines = TRUE, optimised = TRUE)
  warnings_of(text_profile( # nolint: object_usage_linter.
    stats::setNames(1, paste0(name, "/native[a.so]", flags)),
    parts = list(libraries = utils::modifyList(built, list(...)))
  ))
}

test_that("a sound profile gets no warning", {
  expect_equal(warnings_of(gibbs_profile()), character())
  expect_equal(library_warnings(), character())
  expect_equal(library_warnings(path = "/usr/lib/a.so", lines = FALSE), character())
  expect_equal(library_warnings(package = "stats", lines = FALSE), character())
  expect_equal(library_warnings(package = "a", names = FALSE, lines = FALSE), character())
  cold <- text_profile("f/native[a.so]" = 0.05, g = 1, parts = list(
    libraries = list(library = "a.so", optimised = FALSE)
  ))
  expect_equal(warnings_of(cold), character())
})

test_that("two samples are no ground for rebuilding a library", {
  brief <- text_profile("a.so+0x10/native[a.so]" = 0.002, parts = list(
    libraries = list(library = "a.so", names = FALSE)
  ))
  expect_match(warnings_of(brief), "so few samples")
})

test_that("a hot library that was built badly gets its remedy", {
  expect_snapshot(writeLines(c(
    library_warnings(package = "a", optimised = FALSE),
    library_warnings(optimised = FALSE),
    library_warnings("a.so+0x10", package = "a", names = FALSE),
    library_warnings("a.so+0x10", path = "/usr/lib/a.so", names = FALSE),
    library_warnings("a.so+0x10", names = FALSE),
    library_warnings(flags = "*", lines = FALSE)
  )))
})

test_that("other distortions get theirs", {
  lost <- list(
    info = list(partial = TRUE), notes = list(text = "The ring overflowed."),
    processes = list(pid = c(100L, 7L), host = c("a", "b"), status = c("main", "missing"))
  )
  expect_snapshot(writeLines(c(
    warnings_of(text_profile(f = 0.025)),
    warnings_of(text_profile("f*" = 1)),
    warnings_of(text_profile("f[pkg]*" = 1)),
    warnings_of(text_profile("f@a.R:3* > Sys.sleep > <wait>" = 1, g = 0.01)),
    warnings_of(text_profile("<OpenMP spin>" = 2, "<unsampled>" = 1, "<truncated> > f" = 1)),
    warnings_of(text_profile(f = 1, parts = lost))
  )))
})
