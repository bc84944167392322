# From a real build and a real profile to the user's slow lines.

skip_unless_sampling()
skip_if_not_installed("RcppArmadillo")

fixture <- normalizePath(test_path("fixtures", "own", "gibbs.cpp"))
planted <- vapply(c("copy", "lookup", "callback"), labelled_line, 0L, path = fixture)

# Runs the lines `load`, which define gibbs() from `path`, and profiles it. Each mistake costs about
# as much as the others.
profile_gibbs <- function(path, load) {
  job <- c(
    "x <- matrix(1, 400, 400)",
    "settings <- as.list(setNames(numeric(4000), c(1:3999, 'scale')))",
    "prior <- function(total) sum(dnorm(1:2000, log = TRUE))",
    "end <- proc.time()[['user.self']] + 1",
    "nprof::profile(while (proc.time()[['user.self']] < end) gibbs(x, settings, prior, 200L))"
  )
  env <- c(PKG_CXXFLAGS = armadillo_flags, MAKEFLAGS = "-j2") # nolint: object_usage_linter.
  in_new_r( # nolint: object_usage_linter.
    c(load, job),
    path = path, quoted = TRUE, env = env, timeout = 600
  )
}

expect_planted_lines <- function(p, file) {
  top <- utils::head(nprof::summary(p, by = "own"), 3)
  testthat::expect_setequal(paste(top$file, top$line), paste(file, planted))
  testthat::expect_equal(top$via[top$line %in% planted[["callback"]]], "R function prior()")
  testthat::expect_equal(
    p$sources$text[p$sources$file == file], paste0(readLines(fixture), "\n", collapse = "")
  )
  native <- p$functions$kind[p$frames$fn] == "native"
  testthat::expect_equal(unique(p$functions$name[p$frames$fn[p$frames$own & native]]), "gibbs")
  testthat::expect_false("gibbs" %in% p$functions$name[p$frames$fn[p$frames$own & !native]])

  printed <- grep("^ *[0-9.]+%", utils::capture.output(print(p)), value = TRUE)[1:3]
  testthat::expect_setequal(
    regmatches(printed, regexpr("gibbs[.]cpp:[0-9]+", printed)), paste0("gibbs.cpp:", planted)
  )
}

test_that("planted mistakes head the profile of a sourceCpp() program", {
  p <- profile_gibbs(fixture, "Rcpp::sourceCpp(path)")
  expect_planted_lines(p, fixture)
})

test_that("planted mistakes head the profile of a package, in development and installed", {
  skip_if_not_installed("pkgbuild")
  skip_if_not_installed("pkgload")
  root <- file.path(local_root(), "planted")
  paths <- write_files(root,
    "src/gibbs.cpp" = readLines(fixture),
    "src/Makevars" = c(
      paste("PKG_CXXFLAGS =", armadillo_flags), "PKG_LIBS = $(LAPACK_LIBS) $(BLAS_LIBS) $(FLIBS)"
    ),
    NAMESPACE = c("useDynLib(planted, .registration = TRUE)", "import(Rcpp)", "export(gibbs)"),
    DESCRIPTION = c(
      "Package: planted", "Version: 1.0", "Imports: Rcpp", "LinkingTo: Rcpp, RcppArmadillo"
    )
  )
  p <- profile_gibbs(root, "pkgload::load_all(path, quiet = TRUE)")
  expect_planted_lines(p, paths[[1]])
  expect_false(p$libraries$optimised[p$libraries$package %in% "planted"])

  # The installer reuses the objects that pkgload compiled.
  p <- profile_gibbs(root, c(
    "install.packages(path, tempdir(), repos = NULL, type = 'source', quiet = TRUE)",
    "library(planted, lib.loc = tempdir())"
  ))
  expect_planted_lines(p, paths[[1]])
})
