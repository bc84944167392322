expect_unreadable <- function(path, cause) {
  testthat::expect_error(read_profile(path), cause, class = "nprof_error_read")
}

test_that("a profile is read back from saveRDS(), whatever its options", {
  p <- hostile_profile()
  p$nodes$frame <- seq_along(p$nodes$frame)
  p$timeline$stack <- sort(rev(p$timeline$stack))
  p$threads$name <- as.character(12L)
  p$functions$symbol[[1]] <- iconv("caf\u00e9", "UTF-8", "latin1")
  path <- withr::local_tempfile(fileext = ".Rprof")
  for (compress in list(FALSE, "gzip", "bzip2", "xz")) {
    for (version in 2:3) {
      saveRDS(p, path, compress = compress, version = version)
      expect_identical(read_profile(path), p)
    }
  }
})

test_that("what is not a profile file gets a clear error", {
  expect_unreadable(tempfile(), "no such file")
  expect_unreadable(tempdir(), "not a regular file")
  expect_unreadable(local_bytes(raw()), "empty")
  expect_unreadable(local_bytes(serialize(mtcars, NULL)), "not a profile")
  expect_unreadable(local_bytes(serialize(random_profile(1), NULL, ascii = TRUE)), "ascii")
  for (extension in c(".json", ".pb.gz", ".callgrind", ".dot")) {
    expect_unreadable(local_export(random_profile(1), extension), "reads rds, Rprof and folded")
  }
  expect_error(read_bytes("a 1", encoding = "none"), "encoding", class = "nprof_error_argument")
})

test_that("a damaged or newer profile is refused", {
  p <- random_profile(1)
  p$nodes$parent[[1]] <- 5L
  expect_unreadable(local_bytes(serialize(p, NULL)), "nodes\\$parent")
  p$version <- 99L
  expect_unreadable(local_bytes(serialize(p, NULL)), "Update nprof")
  bytes <- file_bytes(local_export(random_profile(1), ".rds"))
  expect_unreadable(local_bytes(utils::head(bytes, -100)), "damaged")
})

test_that("a compressed text file that is cut short or damaged is never taken as whole", {
  bytes <- file_bytes(local_export(random_profile(1, stacks = 300), ".Rprof.gz"))
  middle <- length(bytes) %/% 2
  for (broken in list(bytes[seq_len(middle)], replace(bytes, middle, !bytes[[middle]]))) {
    said <- tryCatch(read_bytes(broken)$notes$text, nprof_error_read = conditionMessage)
    expect_match(said, "cut short|damaged|not valid")
  }
})

test_that("code in an rds file is never run", {
  withr::local_envvar(NPROF_TEST_RAN = "no")
  # A promise with no environment: its flags, an unbound value, and the code.
  header <- utils::head(serialize(NULL, NULL), -4)
  code <- serialize(quote(Sys.setenv(NPROF_TEST_RAN = "yes")), NULL)[-seq_along(header)]
  promise <- c(header, as.raw(c(0, 0, 0, 5, 0, 0, 0, 252)), code)
  expect_unreadable(local_bytes(promise), "holds code")
  expect_identical(Sys.getenv("NPROF_TEST_RAN"), "no")

  p <- random_profile(1)
  p$info$extra <- globalenv()
  expect_unreadable(local_bytes(serialize(p, NULL)), "holds code")
})

test_that("an rds file with any bytes changed gives a valid profile or an error", {
  withr::local_seed(1)
  bytes <- serialize(random_profile(1, stacks = 3), NULL)
  outcomes <- replicate(300, {
    changed <- replace(bytes, sample(length(bytes), 2), as.raw(sample(c(0:20, 238, 254, 255), 2)))
    p <- tryCatch(read_bytes(changed), nprof_error_read = function(e) NULL)
    if (is.null(p)) "refused" else class(profile_view(p))
  })
  expect_setequal(outcomes, c("refused", "nprof_profile"))
})

test_that("a small rds file cannot ask for much memory, and a profile's own sequences are read", {
  p <- new_profile(list(
    functions = list(name = "f"), frames = list(fn = rep(1L, 1e5), line = 1:1e5),
    nodes = list(parent = 0:(1e5 - 1), frame = 1:1e5), threads = list(pid = 1L),
    stacks = list(node = 1:1e5, cpu = rep(1, 1e5)),
    timeline = list(stack = 1:1e5, time = as.double(1:1e5))
  ))
  expect_identical(read_bytes(serialize(p, NULL)), p)
  expect_unreadable(local_bytes(serialize(1:1e7, NULL)), "damaged")
})

test_that("a file past the size limit is refused before it is read", {
  skip_on_os("windows") # The file would not be sparse.
  path <- withr::local_tempfile()
  connection <- file(path, "wb")
  seek(connection, max_file_bytes, rw = "write")
  writeBin(as.raw(1), connection)
  close(connection)
  expect_unreadable(path, "limit of 2 GB")
})
