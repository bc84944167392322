header_path <- function() system.file("include", "nprof.h", package = "nprof")

# In a new process, with the package loading during the profile.
profile_client <- function(name, library) {
  in_new_r(name = name, library = library, {
    .libPaths(c(library, .libPaths()))
    nprof::profile(getExportedValue(name, "phases")(0.8))
  })
}

r_compiler <- function(name) {
  words <- callr::rcmd("config", name)$stdout
  strsplit(trimws(words), " ")[[1]][[1]]
}

test_that("a C package runs the same with nprof absent, installed, loaded and profiling", {
  skip_unless_sampling()
  library <- install_client(
    "plain", client_source("plain.c"), ".C('phases', seconds, PACKAGE = 'plain')",
    "LinkingTo: nprof"
  )
  expect_phases(profile_client("plain", library), 0.8, "C")
  skip_if(nzchar(system.file(package = "nprof", lib.loc = .Library)), "nprof cannot be hidden")
  states <- in_new_r(library = library, {
    paths <- .libPaths()
    state <- function() {
      list(getExportedValue("plain", "phases")(0.001), isNamespaceLoaded("nprof"))
    }
    .libPaths(library, include.site = FALSE)
    absent <- state()
    refused <- .C("self_profiled", 0.001, as.integer(9), as.integer(9))[-1]
    .libPaths(paths)
    installed <- state()
    accepted <- .C("self_profiled", 0.001, as.integer(9), as.integer(9))[-1]
    loaded <- state()
    nprof::profile(profiling <- state())
    list(absent, refused, installed, accepted, loaded, profiling)
  })
  unloaded <- list(list(0.001), FALSE)
  loaded <- list(list(0.001), TRUE)
  expect_identical(states, list(unloaded, list(0L, 0L), unloaded, list(1L, 1L), loaded, loaded))
})

test_that("Rcpp clients work, as a package and through sourceCpp()", {
  skip_unless_sampling()
  skip_if_not_installed("Rcpp", "1.0.8")
  folder <- withr::local_tempdir()
  file.copy(c(client_source("rcpp.cpp"), test_path("fixtures", "burn.h")), folder)
  p <- in_new_r(path = file.path(folder, "rcpp.cpp"), timeout = 600, {
    Rcpp::sourceCpp(path)
    nprof::profile(phases(0.8))
  })
  expect_phases(p, 0.8, "sourceCpp")
  # The generated file would otherwise include all of Rcpp.
  withr::local_envvar(PKG_CPPFLAGS = "-include Rcpp/Lightest")
  fields <- c("LinkingTo: Rcpp, nprof", "Imports: Rcpp")
  library <- install_client("withrcpp", client_source("rcpp.cpp"), NULL, fields)
  expect_phases(profile_client("withrcpp", library), 0.8, "Rcpp")
})

test_that("a cpp11 package works", {
  skip_unless_sampling()
  skip_if_not_installed("cpp11")
  library <- install_client(
    "withcpp11", client_source("with_cpp11.cpp"), ".Call('phases', seconds, PACKAGE = 'withcpp11')",
    "LinkingTo: cpp11, nprof"
  )
  expect_phases(profile_client("withcpp11", library), 0.8, "cpp11")
})

test_that("a Fortran package works, with its own copy of the header", {
  skip_unless_sampling()
  library <- install_client(
    "fortran", client_source("fortran.f90", "fortran_glue.c"),
    ".Fortran('phases', seconds, PACKAGE = 'fortran')"
  )
  p <- profile_client("fortran", library)
  expect_phases(p, 0.8, "Fortran")
  expect_match(names(chains_to(p, "large")), "phases > large$")
})

test_that("no way of linking hides a client, loaded before the profile or during it", {
  skip_unless_sampling()
  script <- withr::local_tempfile(lines = "{ global: phases; local: *; };")
  sources <- c(client_source("plain.c"), test_path("fixtures", "header", "nothing.c"))
  libraries <- c(
    build_library(sources, "hidden", libs = paste0("-Wl,--version-script=", script)),
    build_library(sources, "lto", "-flto", paste0("-flto -Wl,--version-script=", script)),
    build_library(sources, "pruned", "-ffunction-sections -fdata-sections", "-Wl,--gc-sections"),
    build_library(sources, "stripped", libs = "-s")
  )
  profiles <- in_new_r(paths = libraries, {
    run <- function(path) .C(getNativeSymbolInfo("phases", dyn.load(path)), 0.1)
    lapply(paths, function(path) {
      during <- nprof::profile(run(path))
      symbol <- getNativeSymbolInfo("phases", sub("[.]so$", "", basename(path)))
      list(during, nprof::profile(.C(symbol, 0.1)))
    })
  })
  for (p in unlist(profiles, recursive = FALSE)) {
    expect_mapequal(region_entries(p), c(large = 1, small = 10))
    expect_identical(regions_around(p, "phases"), c("", "large", "small"))
  }
})

test_that("the first released header is still served", {
  skip_unless_sampling()
  # Never edit that copy: users have it.
  frozen <- normalizePath(test_path("fixtures", "header", "v1", "nprof.h"))
  in_c <- build_library(client_source("plain.c"), "old", paste("-include", shQuote(frozen)))
  folder <- withr::local_tempdir()
  file.copy(frozen, folder)
  sources <- client_source("fortran.f90", "fortran_glue.c")
  in_fortran <- build_library(sources, "oldfortran", directory = folder)
  profiles <- in_new_r(libraries = in_c, in_fortran = in_fortran, {
    .C("self_profiled", 0.8, integer(1), integer(1))
    list(nprof::last_profile(), nprof::profile({
      dyn.load(in_fortran)
      .Fortran("phases", 0.8, PACKAGE = "oldfortran")
    }))
  })
  for (p in profiles) expect_phases(p, 0.8, "version 1")
})

test_that("NPROF_DISABLE leaves nothing of nprof in a library", {
  skip_unless_sampling()
  library <- build_library(client_source("plain.c"), "disabled", "-DNPROF_DISABLE", "-s")
  expect_length(grepRaw("nprof_|libnprof|note.nprof", readBin(library, "raw", 1e6)), 0)
  run <- in_new_r(libraries = library, {
    results <- .C("self_profiled", 0, as.integer(9), as.integer(9))[-1]
    list(results, nrow(nprof::profile(.C("phases", 0))$regions))
  })
  expect_identical(run, list(list(0L, 0L), 0L))
})

test_that("the header compiles without a warning", {
  skip_on_os("windows")
  compilers <- unique(c(r_compiler("CC"), "gcc", "clang", "x86_64-w64-mingw32-gcc"))
  cases <- expand.grid(
    compiler = compilers[nzchar(Sys.which(compilers))],
    standard = c("c99", "c11", "c++11", "c++2a"),
    switch = c("-UNPROF_DISABLE", "-DNPROF_DISABLE"), stringsAsFactors = FALSE
  )
  sources <- normalizePath(test_path("fixtures", "header", c("everything.c", "nothing.c")))
  folder <- withr::local_tempdir()
  for (case in split(cases, seq_len(nrow(cases)))) {
    is_cpp <- startsWith(case$standard, "c++")
    result <- processx::run(case$compiler, c(
      "-x", if (is_cpp) "c++" else "c", paste0("-std=", case$standard), case$switch, "-O2", "-c",
      "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Wcast-qual", "-Wundef",
      if (is_cpp) "-Wold-style-cast" else "-Wstrict-prototypes",
      "-I", dirname(header_path()), sources
    ), wd = folder, error_on_status = FALSE)
    expect_identical(paste0(result$status, result$stderr), "0", info = toString(case))
  }
})

test_that("use_nprof() writes the header to a folder, a package or a file", {
  withr::local_dir(withr::local_tempdir())
  expect_message(path <- use_nprof(), "src/nprof.h", fixed = TRUE)
  expect_identical(readLines(path), readLines(header_path()))
  file.create("DESCRIPTION")
  writeLines(c("/* old */", "#define NPROF_H"), path)
  expect_identical(suppressMessages(use_nprof(".")), "./src/nprof.h")
  expect_identical(readLines(path), readLines(header_path()))
  expect_identical(suppressMessages(use_nprof("inst/include/prof.h")), "inst/include/prof.h")
})

test_that("use_nprof() replaces no other file", {
  mine <- withr::local_tempfile(fileext = ".h", lines = "int mine;")
  expect_error(use_nprof(mine), "not a copy of nprof.h", class = "nprof_error_write")
  expect_identical(readLines(mine), "int mine;")
  expect_error(use_nprof(1), class = "nprof_error_argument")
})
