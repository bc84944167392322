test_that("the user's sampled files are kept as UTF-8 lines, and no others", {
  root <- local_root()
  paths <- write_files(root,
    "src/a.c" = charToRaw("one\r\n// \xc3\xa9\r\nlast"), "b.h" = charToRaw("// \xe9\n"),
    "src/RcppExports.cpp" = "glue", "src/unsampled.c" = "x"
  )
  held <- list(file = c("<console>", "/p/R/RcppExports.R"), text = c("f()\n", "glue\n"))
  p <- finished_profile(c(
    "glue/native[a.so]@{}/src/RcppExports.cpp:1 > a/native[a.so]@{}/src/a.c:1",
    "b/native[a.so]@{}/src/../b.h:1 > b/native[a.so]@{}/b.h:1",
    "c/native[a.so]@/usr/include/stdio.h:1"
  ), write_library(root, "a.so"), root, list(sources = held))
  expect_equal(p$sources$file, c("<console>", paths[1:2]))
  expect_equal(p$sources$text, c("f()\n", "one\n// \u00e9\nlast\n", "// <e9>\n"))
  expect_equal(p$functions$name, c("glue", "a", "b", "c"))
  expect_equal(nrow(p$notes), 0)
})

test_that("a file that may not be what was compiled is left out, with a note", {
  root <- local_root()
  source <- write_files(root, a.c = "a")
  library <- write_library(root, "a.so")
  started <- list(info = list(started = as.double(Sys.time()) - 10))
  note <- function() {
    p <- finished_profile("a/native[a.so]@{}/a.c:1", library, root, started)
    expect_equal(nrow(p$sources), 0)
    expect_equal(flagged(p, "own"), "a")
    p$notes$text
  }
  writeLines("edited", source)
  expect_match(note(), "a.c was not kept: it has changed since its library was built")
  writeLines("rebuilt during the profile", library)
  expect_match(note(), "replaced or deleted")
  write_files(root, a.c = raw(source_bytes_max + 1))
  expect_match(note(), "larger than 16 MB")
  writeLines("edited", source)
  unlink(library)
  expect_match(note(), "replaced or deleted")
})

test_that("two builds of a file keep its text only if it fits both", {
  root <- local_root()
  source <- write_files(root, a.c = "a")
  libraries <- c(write_library(root, "old.so"), write_library(root, "new.so"))
  stacks <- sprintf("a/native[%s]@{}/a.c:1", basename(libraries))
  expect_equal(finished_profile(stacks, libraries, root)$sources$file, source)
  Sys.setFileTime(libraries[[1]], Sys.time() - 90)
  p <- finished_profile(stacks, libraries, root)
  expect_equal(nrow(p$sources), 0)
  expect_match(p$notes$text, "replaced or deleted")
})

test_that("a relative path is completed only by a file that defines its functions", {
  root <- local_root()
  source <- write_files(root, "lib/a.c" = "\nint solve(void)", a.c = "\nint other(void)")
  library <- write_library(root, "lib/a.so")
  withr::local_dir(root)
  p <- finished_profile("solve/native[a.so]@./a.c:2", library)
  expect_equal(c(p$frames$file, p$functions$file, p$sources$file), rep(source[[1]], 3))
  p <- finished_profile("other/native[a.so]@./a.c:2", library)
  expect_equal(p$frames$file, "./a.c")
  expect_equal(nrow(p$sources), 0)
})

test_that("a package built in a temporary copy is traced to the folder that it came from", {
  root <- local_root()
  source <- write_files(root, "work/src/a.c" = "int solve(void)")
  library <- write_package(root, "mine", "RemoteType: local", paste0("RemoteUrl: ", root, "/work"))
  p <- finished_profile("solve/native[mine.so]@/tmp/R.INSTALL1f/mine/src/a.c:1", library)
  expect_equal(c(p$frames$file, p$sources$file), rep(source, 2))
})

test_that("cpp_source()'s copy is traced to the file in the working directory", {
  root <- local_root()
  code <- c("[[cpp11::register]]", "int twice(int x) {", "}")
  original <- write_files(root, a.cpp = code)
  Sys.setFileTime(original, Sys.time() - proc.time()[["elapsed"]] - 100)
  withr::local_dir(root)
  folder <- file.path(root, "RtmpX", "file1f", "src")
  write_files(folder, a_2.cpp = code, code_1f.cpp = code)
  library <- write_library(folder, "a_2.so")
  finish <- function(file = "a_2.cpp") {
    stack <- "twice > _a_2_twice/native[a_2.so]@{}/cpp11.cpp:5 > twice/native[a_2.so]@{}/%s:2"
    finished_profile(sprintf(stack, file), library, folder)
  }
  kept <- list2DF(list(file = original, text = paste0(code, "\n", collapse = "")))
  expect_equal(finish()$sources, kept)
  expect_equal(finish()$frames$own, c(FALSE, FALSE, TRUE))
  expect_equal(finish("code_1f.cpp")$sources$file, "<twice.cpp>")

  unlink(folder, recursive = TRUE)
  expect_equal(finish()$sources, kept)
  expect_equal(finish()$frames$own, c(FALSE, FALSE, TRUE))
  writeLines(code, original)
  expect_equal(nrow(finish()$sources), 0)
  expect_match(finish()$notes$text, "clean = FALSE")
})

test_that("sourceCpp()'s copy gives the original's name, and its text as compiled", {
  skip_if_not_installed("Rcpp")
  root <- local_root()
  code <- c("#include <Rcpp.h>", "// [[Rcpp::export]]", "int twice(int x) { return 2 * x; }")
  text <- paste0(code, "\n", collapse = "")
  original <- write_files(root, a.cpp = code)
  # With this hook, Rcpp writes the copy and its cache but compiles nothing.
  setHook("sourceCpp.onBuild", function(...) FALSE)
  withr::defer(setHook("sourceCpp.onBuild", NULL, "replace"))
  build <- function(name, ...) {
    before <- Sys.glob(file.path(root, "*", "sourcecpp_*", "*.cpp"))
    Rcpp::sourceCpp(..., cacheDir = root)
    copy <- setdiff(Sys.glob(file.path(root, "*", "sourcecpp_*", "*.cpp")), before)
    library <- file.path(dirname(copy), name)
    file.create(library)
    list(copy = copy, library = library)
  }
  finish <- function(built) {
    stack <- "alias > sourceCpp_1_twice/native[%1$s]@{}:14 > twice/native[%1$s]@{}:3^"
    finished_profile(sprintf(stack, basename(built$library)), built$library, built$copy)
  }
  built <- build("sourceCpp_2.so", original)
  writeLines("edited", original)
  p <- finish(built)
  expect_equal(p$sources, list2DF(list(file = original, text = text)))
  expect_equal(c(p$frames$file[[3]], p$functions$file[[3]]), rep(original, 2))
  expect_equal(p$frames$own, c(FALSE, FALSE, TRUE))
  expect_equal(p$frames$plumbing, c(FALSE, TRUE, FALSE))

  # The next build deletes the library and overwrites the copy.
  unlink(built$library)
  p <- finish(built)
  expect_equal(nrow(p$sources), 0)
  expect_equal(p$frames$file[p$frames$own], original)

  p <- finish(build("sourceCpp_4.so", code = paste(code, collapse = "\n")))
  expect_equal(p$sources, list2DF(list(file = "<twice.cpp>", text = text)))
})
