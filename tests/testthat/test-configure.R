nprof_library <- function() getLoadedDLLs()[["nprof"]][["path"]]

# Runs a copy of configure with `makevars` as the user's own, beside a few empty sources.
run_configure <- function(makevars = "", ..., script = "configure") {
  skip_on_cran() # R CMD check runs the tests away from the sources.
  folder <- withr::local_tempdir()
  sources <- c("a", "a_linux", "a_none", "base/b", "sampler/c", "arch/d_x86_64", "arch/d_aarch64")
  for (path in file.path(folder, "src", paste0(sources, ".c"))) {
    dir.create(dirname(path), showWarnings = FALSE)
    file.create(path)
  }
  root <- test_path("..", "..")
  file.copy(file.path(root, c("configure", "configure.win")), folder)
  file.copy(file.path(root, "src", "Makevars.in"), file.path(folder, "src"))
  writeLines(makevars, file.path(folder, "flags"))
  result <- processx::run(
    "sh", c(script, ...),
    wd = folder, env = c("current", R_MAKEVARS_USER = file.path(folder, "flags")),
    error_on_status = FALSE, timeout = 120
  )
  written <- file.path(folder, "src", "Makevars")
  c(result, list(makevars = if (file.exists(written)) readLines(written)))
}

objects_of <- function(result) {
  strsplit(sub(".*= *", "", grep("^OBJECTS", result$makevars, value = TRUE)), " ")[[1]]
}

test_that("nprof takes no exception handling from libunwind", {
  skip_unless_sampling()
  imports <- elf_tool("nm", "-D", "--undefined-only", "--with-symbol-versions", nprof_library())
  expect_true(any(grepl(" malloc@+GLIBC", imports)))
  expect_identical(grep(" _Unwind_[^@]*$", imports, value = TRUE), character())
  needed <- grep("NEEDED", elf_tool("readelf", "-d", nprof_library()), value = TRUE)
  expect_true(any(grepl("libunwind-", needed)))
  expect_false(any(grepl("libunwind.so", needed, fixed = TRUE)))
})

test_that("a build that does not sample needs neither libunwind nor libdw", {
  skip_if_not(is.null(r_layout()), "this build samples")
  skip_on_os(c("windows", "mac"))
  needed <- grep("NEEDED", elf_tool("readelf", "-d", nprof_library()), value = TRUE)
  expect_true(any(grepl("libc.so", needed, fixed = TRUE)))
  expect_false(any(grepl("libunwind|libdw|libelf", needed)))
})

test_that("without the libraries, configure stops with the commands that install them", {
  skip_unless_sampling()
  result <- run_configure("CPPFLAGS = -nostdinc")
  expect_identical(result$status, 1L)
  expect_null(result$makevars)
  expect_match(result$stderr, "libdwfl.h")
  for (command in c(
    "sudo apt-get install libunwind-dev libdw-dev\n",
    "sudo dnf install libunwind-devel elfutils-devel\n",
    "conda install -c conda-forge libunwind elfutils\n"
  )) {
    expect_match(result$stderr, command, fixed = TRUE)
  }
})

test_that("configure picks the sources for the system", {
  skip_unless_sampling()
  arch <- paste0("arch/d_", R.version$arch, ".o")
  result <- run_configure()
  expect_setequal(objects_of(result), c("a.o", "a_linux.o", "base/b.o", "sampler/c.o", arch))

  for (result in list(
    run_configure("CC = false", "--disable-sampling"),
    run_configure("CC = false", script = "configure.win"),
    run_configure("CC = echo arm64-apple-darwin23")
  )) {
    expect_setequal(objects_of(result), c("a.o", "a_none.o", "base/b.o"))
    expect_false(any(grepl("-lunwind", result$makevars)))
  }
})
