# Libraries keep their own names, whatever happens to them during the profile.

# One of a family of libraries that differ only in a static function's name and one constant.
build_twin <- function(word, flags = "") {
  source <- file.path(withr::local_tempdir(), "twin.c")
  writeLines(c(
    '#include "burn.h"',
    "#include <R_ext/Rdynload.h>",
    "#include <Rinternals.h>",
    sprintf("OWN_FRAME static SEXP %s(void) { BURN(0.1); return Rf_ScalarInteger(%d); }",
            word, sum(utf8ToInt(word))),
    sprintf('static const R_CallMethodDef calls[] = {{"run", (DL_FUNC)%s, 0}, {0}};', word),
    "void R_init_twin(DllInfo *dll) { R_registerRoutines(dll, 0, calls, 0, 0); }"
  ), source)
  build_library(source, "twin", libs = flags)
}

test_that("libraries that are unloaded, replaced, overwritten or deleted keep their names", {
  words <- c("alpha", "bravo", "delta", "gamma_", "kilo")
  for (flags in c("-Wl,--build-id", "-Wl,--build-id=none")) {
    p <- in_new_r(
      {
        path <- file.path(tempdir(), "twin.so")
        use <- function(twin, put = function() NULL, then = function() NULL) {
          put()
          file.copy(twin, path, overwrite = TRUE)
          dyn.load(path)
          then()
          .Call("run", PACKAGE = "twin")
          dyn.unload(path)
        }
        remove <- function() unlink(path)
        first <- function() use(twins[[1]])
        replaced <- function() use(twins[[2]], remove)
        overwritten <- function() use(twins[[3]])
        elsewhere <- function() {
          dyn.load(twins[[4]])
          .Call("run", PACKAGE = "twin")
          dyn.unload(twins[[4]])
        }
        file.copy(twins[[5]], path)
        dyn.load(path)
        deleted <- function() {
          unlink(path)
          .Call("run", PACKAGE = "twin")
          dyn.unload(path)
        }
        nprof::profile(c(deleted(), first(), replaced(), overwritten(), elsewhere(), remove()))
      },
      twins = vapply(words, build_twin, "", flags), env = c(R_ENABLE_JIT = "0")
    )
    chains <- grep(paste(words, collapse = "|"), names(chain_seconds(p)), value = TRUE)
    expect_setequal(
      sub(paste0("(", paste(words, collapse = "|"), ").*"), "\\1", chains),
      c("first > use > alpha", "replaced > use > bravo", "overwritten > use > delta",
        "elsewhere > gamma_", "deleted > kilo")
    )
    expect_equal(total_seconds(p, "alpha"), 0.1, tolerance = 0.15)
  }
})

test_that("a stripped library shows registered names, and one offset for a nameless function", {
  stripped <- build_library(
    dir(test_path("fixtures", "chains"), "[.]c$", full.names = TRUE), "stripped", libs = "-s"
  )
  p <- in_new_r({
    inner <- function() .Call("run", PACKAGE = "twin")
    nprof::profile(.Call("c_call", inner))
  }, libraries = c(stripped, build_twin("hidden", "-s")))
  expect_match(names(chain_seconds(p))[[1]], "^c_call > stripped.so[+]0x[0-9a-f]+ > inner > run$")
  expect_equal(sum(startsWith(nprof::summary(p)$name, "stripped.so+")), 1)
})
