# When the system refuses something: a smaller profile that says so, or a clear error, and R lives.

test_that("a sandbox that refuses perf events leaves the tick", {
  p <- in_new_r({
    stopifnot(.Call("h_sandbox"))
    job <- function() c(.Call("h_burn", 0.2), Sys.sleep(0.2), .Call("h_throw", 1000))
    nprof::profile(job())
  }, libraries = harm_library())
  expect_equal(p$info$timer, "tick")
  expect_equal(total_seconds(p, "h_burn"), 0.2, tolerance = 0.1)
  expect_match(names(chain_seconds(p, "wait"))[[1]], "^job > Sys.sleep > .*<wait>")
})

test_that("with no descriptor to spare, R frames and totals remain", {
  p <- in_new_r({
    job <- function() .Call("h_burn", 0.2)
    print(nprof::profile(job()))
    before <- .Call("h_limit_descriptors", 3)
    nprof::profile_start()
    job()
    .Call("h_limit_descriptors", before)
    nprof::profile_stop()
  }, libraries = harm_library(), env = c(R_ENABLE_JIT = "0"))
  expect_equal(total_seconds(p, "job"), 0.2, tolerance = 0.1)
  expect_equal(total_seconds(p, "h_burn"), 0.2, tolerance = 0.1)
  expect_true("no_proc" %in% p$notes$topic)
})

test_that("with no /proc, the main thread is sampled and the rest is <unsampled>", {
  skip_unless_sampling()
  hide <- c(
    "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh"
  )
  skip_if(system2("unshare", shQuote(c(hide, "true")), stderr = FALSE) != 0, "no user namespaces")
  starts <- c(hide, file.path(R.home("bin"), "Rscript"), "-e", "NULL")
  skip_if(system2("unshare", shQuote(starts), FALSE, FALSE) != 0, "R itself needs /proc")
  out <- withr::local_tempfile()
  code <- "
    dyn.load(commandArgs(TRUE)[[1]])
    options(nprof.timer = 'tick')
    job <- function() c(.Call('t_serial', 0.2), .Call('t_joined', 0.2, 1, 1), Sys.sleep(0.2))
    saveRDS(nprof::profile(job()), commandArgs(TRUE)[[2]])"
  processx::run(
    "unshare", c(hide, file.path(R.home("bin"), "Rscript"), "-e", code, threads_library(), out),
    env = c("current", R_LIBS = paste(.libPaths(), collapse = ":")), timeout = 60
  )
  p <- readRDS(out)
  expect_equal(total_seconds(p, "other_work"), 0.2, tolerance = 0.1)
  expect_gt(total_seconds(p, "<unsampled>"), 0.19)
  expect_gt(sum(p$stacks$wait), 0.3)
  expect_true("no_proc" %in% p$notes$topic)
})

for (memory in c(FALSE, TRUE)) {
  test_that(paste("each of nprof's allocations can fail in turn, with memory", memory), {
    outcomes <- in_new_r(
      {
        job <- function() c(.Call("h_burn", 0.006), length(numeric(1e5)))
        nprof::summary(nprof::profile(job(), memory = memory))
        code <- grep("r-xp.*/nprof[.]so$", readLines("/proc/self/maps"), value = TRUE)
        range <- as.numeric(paste0("0x", strsplit(code, "[- ]")[[1]][1:2]))
        outcomes <- character()
        repeat {
          .C("scarce_fail", range, length(outcomes) + 1L)
          result <- tryCatch(
            nprof::summary(nprof::profile(job(), memory = memory)), error = identity
          )
          left <- .C("scarce_fail", range, 0L)[[2]]
          outcomes <- c(outcomes, if (nprof:::is_sampling()) "running" else class(result)[[2]])
          if (left > 0) break
        }
        outcomes
      },
      memory = memory, libraries = c(harm_library(), fixture_library("scarce")),
      env = c(LD_PRELOAD = fixture_library("scarce")), timeout = 300
    )
    expect_gt(length(outcomes), 50)
    expect_setequal(outcomes, c("nprof_error", "data.frame"))
    expect_equal(outcomes[[length(outcomes)]], "data.frame")
  })
}

test_that("damaged unwind data gives gaps, and nothing worse", {
  original <- fixture_library("chains")
  bytes <- readBin(original, "raw", file.size(original))
  sections <- processx::run("readelf", c("-SW", original))$stdout
  where <- regmatches(sections, gregexpr("[.]eh_frame(_hdr)? +\\w+ +\\w+ \\w+ \\w+", sections))[[1]]
  targets <- unlist(lapply(strsplit(where, " +"), function(fields) {
    strtoi(fields[[4]], 16L) + seq_len(strtoi(fields[[5]], 16L))
  }))
  folder <- withr::local_tempdir()
  withr::local_seed(7)
  for (i in 1:40) {
    hit <- sample(targets, i * 3)
    writeBin(replace(bytes, hit, as.raw(sample(0:255, length(hit), TRUE))), file.path(folder, i))
  }
  seconds <- in_new_r({
    job <- function() .Call("c_burn", 0.02)
    vapply(paths, function(path) {
      dyn.load(path)
      on.exit(dyn.unload(path))
      p <- nprof::profile(job(), interval = 0.0001)
      sum(p$stacks$cpu)
    }, 0)
  }, paths = dir(folder, full.names = TRUE))
  expect_gt(min(seconds), 0.019)
})
