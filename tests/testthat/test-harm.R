# The profiled program cannot tell.

for (timer in timer_options) { # nolint: cyclocomp_linter. It counts every test in the loop.
  for (memory in c(FALSE, TRUE)) {
    test_that(paste("results are unchanged, with timer", timer, "and memory", memory), {
      results <- run_harm_jobs(timer, memory)
      expect_equal(results$system_calls$plain, 0)
      expect_equal(results$throw$plain, 15000)
      expect_true(results$rprof$plain)
      expect_equal(names(Filter(function(result) !result$same, results)), character())
      expect_gt(sum(vapply(results, `[[`, 0, "samples")), 100)
    })
  }

  test_that(paste("Ctrl-C at any moment leaves nothing running, with timer", timer), {
    run <- in_new_r(
      {
        nprof::profile(.Call("h_burn", 0.01))
        outcomes <- character()
        suspendInterrupts({
          .Call("h_start_interrupting")
          for (i in 1:150) {
            outcomes[[i]] <- tryCatch(
              allowInterrupts(class(nprof::profile(for (j in 1:(i * 1000)) j, interval = 0.0001))),
              interrupt = function(e) "interrupt"
            )
            if (nprof:::is_sampling()) outcomes[[i]] <- "left running"
          }
          .Call("h_stop_threads")
          tryCatch(allowInterrupts(Sys.sleep(0.01)), interrupt = identity)
        })
        list(outcomes = outcomes, p = nprof::profile(.Call("h_burn", 0.05)))
      },
      libraries = harm_library(), timer = timer
    )
    expect_equal(setdiff(run$outcomes, "nprof_profile"), "interrupt")
    expect_gt(total_seconds(run$p, "h_burn"), 0.04)
  })

  test_that(paste("starts and stops beside a busy thread leak nothing, with timer", timer), {
    held <- in_new_r(
      {
        threads <- function() length(dir("/proc/self/task"))
        holdings <- function() {
          # A thread that has been joined is still listed until it next gets a processor.
          for (try in 1:100) if (threads() > own_threads) Sys.sleep(0.05)
          gc()
          status <- readLines("/proc/self/status")
          c(
            descriptors = length(dir("/proc/self/fd")), threads = threads(),
            timers = if (file.exists("/proc/self/timers")) length(readLines("/proc/self/timers")),
            handlers = strtoi(substring(grep("^SigCgt", status, value = TRUE), 18), 16L),
            mappings = length(readLines("/proc/self/maps")),
            kb = as.numeric(gsub("\\D", "", grep("^VmSize", status, value = TRUE)))
          )
        }
        cycle <- function(count) {
          sampled <- function(i) nprof::profile(NULL, interval = 0.0001)$libraries$library
          unique(unlist(lapply(seq_len(count), sampled)))
        }
        .Call("h_start_busy_thread")
        own_threads <- threads()
        cached <- c(nprof::profile(.Call("h_burn", 0.05))$libraries$library, cycle(200))
        # A library that is sampled for the first time joins the cache of symbols, whole.
        repeat {
          before <- holdings()
          new <- setdiff(cycle(1000), cached)
          after <- holdings()
          if (length(new) == 0) break
          cached <- c(cached, new)
        }
        .Call("h_stop_threads")
        after - before
      },
      libraries = harm_library(), timer = timer, timeout = 300
    )
    expect_equal(names(which(held[!names(held) %in% c("mappings", "kb")] != 0)), character())
    # A leak of one page in each cycle would be more than this.
    expect_lt(held[["mappings"]], 20)
    expect_lt(held[["kb"]], 4000)
  })

  test_that(paste("another library may own the signal, before or during, with timer", timer), {
    run <- in_new_r(
      {
        urgent <- 23
        # Whether the library's handler sees nothing in several ticks of work.
        is_quiet <- function() {
          .Call("h_check_signal", urgent)
          end <- proc.time()[[1]] + 0.05
          while (proc.time()[[1]] < end) sum(sqrt(1:1e4))
          .Call("h_check_signal", urgent) == 0
        }
        during <- nprof::profile({
          .Call("h_own_signal", urgent)
          # The collector moves to another signal when it next gets a processor.
          for (try in 1:20) if (is_quiet()) break
          .Call("h_burn", 0.2)
        })
        strays <- .Call("h_check_signal", urgent)
        before <- nprof::profile(.Call("h_burn", 0.2))
        strays <- c(strays, .Call("h_check_signal", urgent))
        for (other in c(16, 30, 26)) .Call("h_own_signal", other)
        list(profiles = list(during, before), strays = strays,
             refusal = tryCatch(nprof::profile(1), error = identity))
      },
      libraries = harm_library(), timer = timer
    )
    expect_equal(run$strays, c(0, 0))
    for (p in run$profiles) expect_equal(total_seconds(p, "h_burn"), 0.2, tolerance = 0.1)
    expect_s3_class(run$refusal, "nprof_error_start")
  })
}

test_that("a worker that was forked while the loader was locked does not hang", {
  for (memory in c(FALSE, TRUE)) {
    run <- in_new_r({
      job <- function(i) c(.Call("h_burn", 0.05), i)
      parallel::mclapply(1:2, job, mc.cores = 2)
      job(0)
      p <- nprof::profile(memory = memory, {
        .Call("h_start_holding_loader")
        values <- parallel::mclapply(1:2, job, mc.cores = 2)
        .Call("h_stop_threads")
      })
      list(values = values, status = p$processes$status)
    }, memory = memory, libraries = harm_library(), timeout = 60)
    expect_equal(run, list(values = list(1, 2), status = c("main", "worker", "worker")))
  }
})

test_that("Rcpp::stop() works whether nprof or the package was loaded first", {
  skip_if_not_installed("Rcpp")
  source <- file.path(withr::local_tempdir(), "stopper.cpp")
  writeLines(c(
    "#include <Rcpp/Lightest>",
    'extern "C" SEXP stopper() { BEGIN_RCPP Rcpp::stop("stopped"); END_RCPP }'
  ), source)
  stopper <- build_library(
    source, "stopper", paste0("-O0 -I", shQuote(system.file("include", package = "Rcpp")))
  )
  for (nprof_first in c(TRUE, FALSE)) {
    messages <- in_new_r({
      if (nprof_first) nprof::profile(NULL)
      loadNamespace("Rcpp")
      dyn.load(stopper)
      throw <- function() tryCatch(.Call("stopper"), error = conditionMessage)
      nprof::profile(messages <- replicate(500, throw()), interval = 0.0001)
      unique(c(messages, throw()))
    }, stopper = stopper, nprof_first = nprof_first)
    expect_equal(messages, "stopped")
  }
})

test_that("Rprof and profvis work before, inside and around a profile", {
  skip_if_not_installed("profvis")
  run <- in_new_r(
    {
      burning <- function() for (i in 1:20) .Call("h_burn", 0.01)
      saw <- function(widget) "burning" %in% widget$x$message$prof$label
      before <- saw(profvis::profvis(burning()))
      outer <- nprof::profile(inside <- saw(profvis::profvis(burning())), interval = 0.0001)
      around <- saw(profvis::profvis(inner <- nprof::profile(burning(), interval = 0.0001)))
      list(seen = c(before, inside, around), profiles = list(outer, nprof::last_profile()))
    },
    libraries = harm_library()
  )
  expect_equal(run$seen, rep(TRUE, 3))
  for (p in run$profiles) expect_gt(total_seconds(p, "h_burn"), 0.15)
})

test_that("quit() and unloading nprof while it samples are harmless", {
  skip_unless_sampling()
  quitting <- processx::run(
    file.path(R.home("bin"), "Rscript"),
    c("-e", "nprof::profile(c(sort(runif(1e6)), quit(status = 7)), interval = 0.0001)"),
    env = c("current", R_LIBS = paste(.libPaths(), collapse = ":")), error_on_status = FALSE,
    timeout = 60
  )
  expect_equal(quitting[c("status", "stderr")], list(status = 7, stderr = ""))

  profiles <- in_new_r({
    cut_short <- nprof::profile(
      c(.Call("h_burn", 0.1), unloadNamespace("nprof"), .Call("h_burn", 0.1))
    )
    list(cut_short, nprof::profile(.Call("h_burn", 0.1)))
  }, libraries = harm_library())
  expect_true(profiles[[1]]$info$partial)
  for (p in profiles) expect_equal(total_seconds(p, "h_burn"), 0.1, tolerance = 0.15)
})

test_that("packages' examples print the same, profiled or not", {
  topics <- list(
    stats = c("lm", "glm", "optim", "smooth.spline", "kmeans"), Matrix = "sparseMatrix",
    mgcv = "gam.check", data.table = "merge.data.table"
  )
  for (package in Filter(function(name) nzchar(system.file(package = name)), names(topics))) {
    expect_equal(changed_examples(package, topics[[package]]), character())
  }
})
