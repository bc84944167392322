folder_files <- function(folder) list.files(folder, all.files = TRUE, no.. = TRUE)

test_that("a file keeps its mode, and links to it are followed", {
  skip_on_os("windows")
  withr::local_dir(withr::local_tempdir())
  dir.create("real")
  file.symlink("real/p.rds", "link.rds")
  write_profile(random_profile(1), "link.rds")
  Sys.chmod("real/p.rds", "640", use_umask = FALSE)
  write_profile(random_profile(2), "link.rds")
  expect_identical(Sys.readlink("link.rds"), "real/p.rds")
  expect_identical(format(file.mode("real/p.rds")), "640")
  expect_identical(read_profile("real/p.rds"), random_profile(2))
  expect_identical(folder_files("real"), "p.rds")
})

test_that("a place that cannot be written gets a clear error", {
  skip_on_os("windows")
  withr::local_dir(withr::local_tempdir())
  expect_unwritable <- function(path, cause) {
    expect_error(write_profile(random_profile(1), path), cause, class = "nprof_error_write")
  }
  dir.create("folder.rds")
  file.symlink("loop.rds", "loop.rds")
  close(fifo("pipe.rds", "w+"))
  expect_unwritable("absent/p.rds", "does not exist")
  expect_unwritable("folder.rds", "not a regular file")
  expect_unwritable("pipe.rds", "not a regular file")
  expect_unwritable("loop.rds", "loop")
  expect_setequal(folder_files("."), c("folder.rds", "loop.rds", "pipe.rds"))
})

test_that("a write that runs out of room leaves the old file whole, and no litter", {
  skip_if(!nzchar(Sys.which("prlimit")), "prlimit is not installed")
  folder <- withr::local_tempdir()
  names <- paste0("p.", c("rds", "pb.gz", "Rprof", "folded.gz", "json", "callgrind", "dot"))
  for (name in names) writeLines("old", file.path(folder, name))
  # With the signal ignored, a write past the limit fails as on a full disk. The small files fail
  # only as they are closed.
  script <- local_bytes(c(
    "arguments <- commandArgs(TRUE)",
    "p <- nprof::read_profile(arguments[[1]])",
    "for (path in arguments[-1]) {",
    "  tryCatch(nprof::write_profile(p, path), nprof_error_write = function(e) cat('failed\\n'))",
    "}",
    "cat(nrow(showConnections(all = TRUE)), 'connections\\n')"
  ))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"))
  output <- run_tool(
    "sh", "-c", "trap '' XFSZ; exec prlimit --fsize=100 \"$@\"", "sh",
    file.path(R.home("bin"), "Rscript"), script, local_export(random_profile(1), ".rds"),
    file.path(folder, names)
  )
  expect_identical(output, c(rep("failed", length(names)), "3 connections"))
  expect_setequal(folder_files(folder), names)
  for (name in names) expect_identical(readLines(file.path(folder, name)), "old")
})
