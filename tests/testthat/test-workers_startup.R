test_that("a started R finds its start-up files, search path and options as they were", {
  got <- with_workers({
    home <- tempfile()
    dir.create(home)
    setwd(home)
    writeLines("cat('profile\\n'); options(mine = 1)", ".Rprofile")
    writeLines("MINE=yes", ".Renviron")
    writeLines("cat('tests\\n')", "tests.R")
    writeLines(c(
      "dput(list(search(), ls(all.names = TRUE), Sys.getenv('MINE'), .libPaths(), commandArgs()))",
      "dput(Filter(is.atomic, options())); print(warnings())"
    ), "job.R")
    Sys.unsetenv(c("R_PROFILE_USER", "R_ENVIRON_USER"))
    Sys.setenv(R_TESTS = "tests.R")
    run <- function() {
      lapply(c("", "--vanilla", "--default-packages=stats"), function(flag) {
        system2(file.path(R.home("bin"), "Rscript"), c(flag, "job.R"), stdout = TRUE, stderr = TRUE)
      })
    }
    p <- nprof::profile(profiled <- run())
    list(p = p, profiled = profiled, plain = run())
  })
  expect_identical(got$profiled, got$plain)
  expect_equal(got$plain[[1]][1:2], c("tests", "profile"))
  expect_workers(got$p, 3)
})

test_that("a script stands under system(), and build tools are left out", {
  got <- with_workers({
    setwd(tempdir())
    dump("task", "job.R")
    cat("task(0.2)\n", file = "job.R", append = TRUE)
    writeLines("void f(void) {}", "f.c")
    run <- function(...) system2(file.path(R.home("bin"), "R"), c(...), stdout = FALSE)
    script <- function() run("-f job.R")
    batch <- function() run("CMD BATCH --no-save job.R")
    p <- nprof::profile(status <- c(script(), batch(), run("CMD SHLIB f.c"), run("CMD config CC")))
    list(p = p, status = status)
  })
  expect_equal(got$status, rep(0, 4))
  expect_workers(got$p, 2)
  expect_burnt(got$p, "^script > run > system2 > task$", 0.2, burns = 1)
  expect_burnt(got$p, "^batch > run > system2 > task$", 0.2, burns = 1)
})

test_that("another R, or one that cannot load nprof, runs as usual and is missing", {
  got <- with_workers({
    run <- function(...) {
      code <- shQuote("cat(isNamespaceLoaded('nprof'))")
      system2(file.path(R.home("bin"), "Rscript"), c("-e", code), stdout = TRUE, stderr = TRUE, ...)
    }
    stray <- file.path(tempdir(), "nprof", "worker")
    dir.create(stray, recursive = TRUE)
    p <- nprof::profile({
      file.copy(Sys.getenv("R_TESTS"), stray)
      unloadable <- run(env = paste0("R_TESTS=", shQuote(file.path(stray, "startup.R"))))
      from_another <- sub(R.version.string, "R 3", Sys.getenv("NPROF_PROFILE"), fixed = TRUE)
      other <- run(env = paste0("NPROF_PROFILE=", shQuote(from_another)))
    })
    list(p = p, output = c(unloadable, other))
  })
  expect_equal(got$output, c("FALSE", "FALSE"))
  expect_workers(got$p, 0, missing = 2)
})

test_that("files are private, and they and the variables go however the profile ends", {
  got <- with_workers({
    Sys.umask("000")
    state <- function() {
      list(Sys.getenv(), dir(tempdir(), "^nprof"), getHook("UserHook::callr::onLoad"))
    }
    work <- function() parallel::mclapply(c(0.01, 0.01), task, mc.cores = 2)
    work()
    before <- state()
    nprof::profile({
      work()
      system2(file.path(R.home("bin"), "Rscript"), "-e 1", stdout = FALSE)
      directory <- dir(tempdir(), "^nprof", full.names = TRUE)
      files <- dir(directory, recursive = TRUE, include.dirs = TRUE, full.names = TRUE)
      modes <- format(file.mode(c(directory, files)))
    })
    after <- list(state())
    try(nprof::profile(stop(work()[[1]])), silent = TRUE)
    after[[2]] <- state()
    on_error <- nprof::last_profile()
    tryCatch(interrupt = identity, nprof::profile({
      work()
      tools::pskill(Sys.getpid(), tools::SIGINT)
      Sys.sleep(10)
    }))
    after[[3]] <- state()
    nprof::profile(Sys.setenv(R_TESTS = "changed"))
    list(before = before, after = after, modes = modes, p = on_error, kept = Sys.getenv("R_TESTS"))
  })
  expect_setequal(got$modes, c("700", "600"))
  for (state in got$after) expect_identical(state, got$before)
  expect_workers(got$p, 2)
  expect_true(got$p$info$partial)
  expect_equal(got$kept, "changed")

  code <- paste(
    "nprof::profile({parallel::mclapply(1:2, c);",
    "cat(dir(tempdir(), '^nprof', full.names = TRUE)); quit()})"
  )
  rscript <- file.path(R.home("bin"), "Rscript")
  directory <- processx::run(rscript, c("-e", code), timeout = 60)$stdout
  expect_match(directory, "nprof")
  expect_false(dir.exists(directory))
})

test_that("a worker that outlives the profile stops by itself, and its children never start", {
  got <- with_workers({
    samples <- function(pid) {
      threads <- Sys.glob(file.path("/proc", pid, "task/*/comm"))
      names <- vapply(threads, function(x) tryCatch(readLines(x), condition = function(e) ""), "")
      "nprof" %in% names || any(grepl("perf_event", readLines(file.path("/proc", pid, "maps"))))
    }
    p <- nprof::profile({
      cl <- parallel::makeCluster(1)
      pid <- parallel::clusterCall(cl, Sys.getpid)[[1]]
      during <- samples(pid)
    })
    for (try in 1:200) if (samples(pid)) Sys.sleep(0.05)
    after <- samples(pid)
    child <- parallel::clusterEvalQ(cl, {
      code <- shQuote("cat(isNamespaceLoaded('nprof'), nzchar(Sys.getenv('R_TESTS')))")
      system2(file.path(R.home("bin"), "Rscript"), c("-e", code), stdout = TRUE, stderr = TRUE)
    })
    own <- parallel::clusterCall(cl, function(task) nprof::profile(task(0.1)), task)[[1]]
    parallel::stopCluster(cl)
    left <- dir(tempdir(), "^nprof")
    list(p = p, own = own, sampled = c(during, after), child = child, left = left)
  })
  expect_workers(got$p, 1)
  expect_equal(got$sampled, c(TRUE, FALSE))
  expect_equal(got$child, list("FALSE FALSE"))
  expect_burnt(got$own, "^[^>]+$", 0.1, burns = 1)
  expect_equal(got$left, character())
})
