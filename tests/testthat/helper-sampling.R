# Recording profiles in a subprocess, from compiled fixtures whose true stacks and shares are known.

skip_unless_sampling <- function() {
  testthat::skip_if(is.null(nprof:::r_layout()), "this build does not sample")
}

# Under qemu-user there are no perf events, /proc describes the emulator, and all code is slow: the
# collector's too, whose time is in the process's clock and not in a profile.
is_emulated <- Sys.getenv("NPROF_EMULATED") == "true"
skip_if_emulated <- function() testthat::skip_if(is_emulated, "an emulator cannot show it")

# Values of the option nprof.timer. Where the kernel refuses perf events, both give the tick.
timer_options <- c("auto", if (!is_emulated) "tick")

#' Compile sources into a shared library, with debug information, and return its path
#' @param flags Added for every compiler, after R's own.
build_library <- function(sources, name, flags = "", libs = "", directory = tempfile("fixture")) {
  includes <- c(
    normalizePath(testthat::test_path("fixtures")), system.file("include", package = "nprof")
  )
  dir.create(directory, showWarnings = FALSE)
  file.copy(sources, directory, overwrite = TRUE)
  writeLines(c(
    paste(c("CFLAGS", "CXXFLAGS", "FFLAGS", "FCFLAGS"), "+= -g -O2", flags),
    paste("PKG_CPPFLAGS +=", paste0("-I", shQuote(includes), collapse = " ")),
    paste("PKG_LIBS +=", libs)
  ), file.path(directory, "flags"))
  processx::run(
    file.path(R.home("bin"), "R"),
    c("CMD", "SHLIB", "--preclean", "-o", paste0(name, ".so"), basename(sources)),
    wd = directory, env = c("current", R_MAKEVARS_USER = file.path(directory, "flags")),
    timeout = 600
  )
  file.path(directory, paste0(name, ".so"))
}

# The library built from fixtures/<name>/, once for each run of the tests. testthat's workers share
# it through a link, which appears only when the library is whole.
fixture_library <- function(name, ...) {
  skip_unless_sampling()
  root <- Sys.getenv("NPROF_FIXTURE_DIR", tempdir())
  link <- file.path(root, paste0("fixture-", name))
  if (!file.exists(link)) {
    sources <- dir(testthat::test_path("fixtures", name), "[.](c|cpp|f90|S)$", full.names = TRUE)
    built <- build_library(sources, name, ..., directory = tempfile("fixture", root))
    # Another worker may have finished first.
    suppressWarnings(file.symlink(built, link))
  }
  normalizePath(link, mustWork = TRUE)
}

#' Run code as a script in a new R process, and return its last value
#' @param code Code in braces, or with `quoted = TRUE` lines of text.
#' @param ... Global variables for it.
#' @param libraries Paths to `dyn.load()` first.
#' @param keep_source Whether its functions get source references.
in_new_r <- function(code, ..., libraries = character(), timer = "auto", keep_source = FALSE,
                     quoted = FALSE, env = character(), timeout = 120) {
  skip_unless_sampling()
  if (!quoted) code <- unlist(lapply(as.list(substitute(code))[-1], deparse))
  script <- file.path(withr::local_tempdir(), "script.R")
  writeLines(code, script)
  callr::r(
    function(script, globals, libraries, timer, keep_source) {
      list2env(globals, globalenv())
      lapply(libraries, dyn.load)
      options(nprof.timer = timer)
      source(script, keep.source = keep_source)$value
    },
    list(script, list(...), libraries, timer, keep_source),
    env = c(callr::rcmd_safe_env(), env), timeout = timeout
  )
}

# Each distinct stack as "outer > inner", with its seconds, the heaviest first.
chain_seconds <- function(p, weight = "cpu", frames = "user", kinds = NULL) {
  rows <- as.data.frame(p, frames = frames)
  shown <- if (is.null(kinds)) rows else rows[rows$kind %in% kinds, ]
  text <- vapply(
    split(shown$name, factor(shown$stack, unique(rows$stack))), paste, "", collapse = " > "
  )
  sort(c(tapply(rows[[weight]][rows$leaf], text, sum)), decreasing = TRUE)
}

# The CPU seconds of stacks that pass through a function.
total_seconds <- function(p, name, frames = "user") {
  rows <- nprof::summary(p, frames = frames)
  sum(rows$total[rows$name == name])
}

cpu_samples <- function(p) sum(p$stacks$samples[p$stacks$wait == 0])

# Within 4.5 standard errors of independent samples, which fails by chance once in 150,000 times.
# A timer's samples are evenly spaced, so in truth they stray less.
expect_share <- function(seconds, p, share, label = deparse(substitute(seconds))) {
  samples <- cpu_samples(p)
  tolerance <- 4.5 * sqrt(share * (1 - share) / samples) + 2 / samples
  testthat::expect_lt(abs(seconds / sum(p$stacks$cpu) - share), tolerance, label = label)
}

# conda's R passes no -g. Rcpp's modules, which no fixture uses, are over a third of the compile.
armadillo_flags <- "-g -DRCPP_NO_MODULES"

threads_library <- function() fixture_library("threads", flags = "-fopenmp", libs = "-fopenmp")

# From Linux 6.10, the main thread is told of each thread that it creates.
reports_births <- function() {
  numeric_version(sub("^([0-9]+[.][0-9]+).*", "\\1", Sys.info()[["release"]])) >= "6.10"
}

skip_unless_openblas <- function() {
  testthat::skip_if_not(grepl("openblas", extSoftVersion()[["BLAS"]]), "R does not use OpenBLAS")
}

cpu_in_stacks <- function(p) sum(p$stacks$cpu) - total_seconds(p, "<unsampled>")
