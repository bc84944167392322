test_that("an empty profile is left as it is", {
  expect_identical(detect_own(keep_sources(new_profile())), new_profile())
})

test_that("R functions outside any namespace are own, and the top level only at a line", {
  p <- finished_profile(c(
    "<top level>@job.R:1 > fit > lm[stats] > sum/primitive > <GC>",
    "<top level> > setup/region > region[nprof] > lapply[base] > gone[notinstalled]"
  ))
  expect_equal(flagged(p, "own"), c("<top level>", "fit"))
  expect_equal(p$frames$line[p$frames$own], c(1, NA))
})

test_that("a package is the user's if it was installed from local source", {
  root <- local_root()
  origins <- list(
    plain = NULL, local = "RemoteType: local", cran = "Repository: CRAN",
    github = "RemoteType: github", bioc = "git_url: x", shipped = "Priority: recommended"
  )
  libraries <- unlist(Map(write_package, root, names(origins), origins), use.names = FALSE)
  withr::local_libpaths(root, "prefix")
  stacks <- sprintf("r_%1$s[%1$s] > c_%1$s/native[%1$s.so]", names(origins))
  p <- finished_profile(stacks, libraries)
  expect_equal(flagged(p, "own"), c("r_plain", "c_plain", "r_local", "c_local"))
  expect_equal(p$libraries$package, names(origins))
  expect_equal(p$functions$package, rep(names(origins), each = 2))
})

test_that("a package from a repository is the user's only while its sources are on disk", {
  root <- local_root()
  library <- write_package(root, "fork", "Repository: CRAN")
  write_package(root, "Rcpp")
  write_files(root, "Rcpp/include/Rcpp.h" = "")
  stack <- "fit[fork] > step/native[fork.so]@{}/work/step.c:1"
  stack <- c(stack, "as/native[fork.so]@{}/Rcpp/include/Rcpp.h:1")
  expect_equal(flagged(finished_profile(stack, library, root), "own"), character())
  write_files(root, "work/step.c" = "step")
  expect_equal(flagged(finished_profile(stack, library, root), "own"), c("fit", "step"))
})

test_that("in the user's library, other people's headers and glue are not own", {
  root <- local_root()
  library <- write_package(root, "mine")
  write_package(root, "other")
  write_package(file.path(root, "src", "library"), "Rcpp")
  write_files(root, "env/conda-meta/history" = "", "project/include/a.h" = "")
  mine <- c(
    "{}/gone/mine/src/a.cpp", "{}/gone/mine/src/../inst/include/a.h", "{}/mine/include/a.h",
    "{}/gone/mine/src/include/a.h", "{}/project/include/a.h", "/usr/src/app/a.c", "./a.c"
  )
  theirs <- c(
    "{}/other/include/a.h", "{}/other/include/other/src/include/a.h", "/usr/include/stdio.h",
    "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/vector",
    "{}/src/library/Rcpp/include/Rcpp.h", "/usr/local/src/conda-prefix/lib/R/include/R.h",
    "{}/env/include/gsl/gsl_rng.h", "/built/elsewhere/BH/include/boost/a.hpp",
    file.path(R.home("include"), "Rinternals.h"), "{}/gone/mine/src/nprof.h",
    "{}/gone/mine/src/RcppExports.cpp", "{}/gone/mine/src/cpp11.cpp"
  )
  names <- c(paste0("mine", seq_along(mine)), paste0("theirs", seq_along(theirs)))
  p <- finished_profile(sprintf("%s/native[mine.so]@%s:1^", names, c(mine, theirs)), library, root)
  expect_equal(flagged(p, "own"), names[seq_along(mine)])
  expect_equal(flagged(p, "plumbing"), names[-seq_along(mine)])
})

test_that("with no debug data, names tell the user's functions from headers and glue", {
  root <- local_root()
  library <- write_package(root, "my.pkg")
  p <- finished_profile(c(
    "main > fit[my.pkg] > .Call/primitive > _my_pkg_fit/native[my.pkg.so]",
    "fit_cpp/native[my.pkg.so]",
    "by_hand[my.pkg] > _my_pkg_fit/native[my.pkg.so] > arma::dot/native[my.pkg.so]",
    "model::step/native[my.pkg.so] > Rcpp::unwindProtect/native[my.pkg.so]",
    "Rf_eval/native[libR.so]~",
    "wrapper[my.pkg]@/work/R/RcppExports.R:4"
  ), c(library, file.path(R.home("lib"), "libR.so")))
  expect_setequal(flagged(p, "own"), c("main", "fit_cpp", "by_hand", "model::step"))
  expect_setequal(flagged(p, "plumbing"), c("_my_pkg_fit", "Rcpp::unwindProtect", "Rf_eval"))
})

test_that("only frames inlined from headers are folded in other people's libraries", {
  root <- local_root()
  p <- finished_profile(c(
    "solve/native[lib.so]@/b/s.cpp:1 > helper/native[lib.so]@/b/s.cpp:2^",
    "solve/native[lib.so]@/b/s.cpp:1 > get/native[lib.so]@/b/s.h:3^",
    "sort/native[lib.so]@/usr/include/c++/12/algorithm:4"
  ), write_package(root, "lib", "Repository: CRAN"))
  expect_equal(flagged(p, "plumbing"), "get")
})

test_that("a library outside any package is the user's if R loaded it or its sources are there", {
  skip_without_tools("gcc")
  root <- local_root()
  loaded <- elf_library("solver.f90", "-O2", "gfortran")
  dyn.load(loaded)
  withr::defer(dyn.unload(loaded))
  write_files(root, a.c = "a", "env/conda-meta/history" = "")
  libraries <- c(
    loaded, write_library(root, "linked.so"), write_library(root, "vendor.so"),
    write_library(root, "env/lib/libgsl.so"), "/usr/lib/libm.so", "[vdso]",
    file.path(R.home("lib"), "libR.so"), system.file("libs", "nprof.so", package = "nprof")
  )
  p <- finished_profile(c(
    "smooth/native[library.so]", "linked/native[linked.so]@{}/a.c:1", "vendor/native[vendor.so]",
    sprintf("never/native[%s]@{}/a.c:1", c("libgsl.so", "libm.so", "libR.so", "nprof.so"))
  ), libraries, root)
  expect_equal(flagged(p, "own"), c("smooth", "linked"))
})

test_that("names and paths from a damaged library raise nothing", {
  root <- local_root()
  library <- write_package(root, "mine")
  p <- text_profile("f > _a/native[mine.so]@/a:1 > b/native[mine.so]@/b:1" = 1)
  p$libraries <- new_table(profile_tables$libraries, list(library = "mine.so", path = library))
  broken <- "/\xff/include/\xfe.h"
  marked <- broken
  Encoding(marked) <- "UTF-8"
  for (text in c(broken, marked, strrep("/include/x", 2000), "", "/", "/dev/zero", root)) {
    p$functions$name[[3]] <- p$functions$file[2:3] <- p$frames$file[2:3] <- text
    expect_silent(finished <- detect_own(keep_sources(p)))
    expect_equal(nrow(finished$sources), 0)
  }
})
