# Real packages: how much profiling slows them, and how soon the answer comes.

local({
  probe <- compile_probe("sample.c")
  workloads <- normalizePath(dir("bench/workloads", full.names = TRUE))
  in_process <- function(code, ...) {
    callr::r(code, list(...), env = c(callr::rcmd_safe_env(), OPENBLAS_NUM_THREADS = "1"))
  }

  for (workload in workloads) {
    name <- sub("[.]R$", "", basename(workload))
    run <- in_process(function(workload, probe) {
      dyn.load(probe)
      source(workload)
      job <- get("job")
      job()
      # The process's CPU time includes the collector's. Runs alternate, and the least disturbed of
      # each kind counts.
      cpu <- function(timer) {
        options(nprof.timer = timer)
        gc()
        if (!is.null(timer)) nprof::profile_start()
        used <- sum(system.time(job(), gcFirst = FALSE)[1:2])
        if (!is.null(timer)) nprof::profile_stop()
        used
      }
      table_seconds <- function() {
        nprof::profile_start()
        job()
        system.time(utils::capture.output(print(nprof::profile_stop())), gcFirst = FALSE)[[3]]
      }
      tables <- c(table_seconds(), table_seconds())
      stacks <- nprof::summary(nprof::last_profile())
      times <- replicate(5, c(plain = cpu(NULL), fine = cpu("auto"), tick = cpu("tick")))

      Sys.setenv(CPUPROFILE_FREQUENCY = 1000)
      .Call("gperftools_start", out <- tempfile())
      job()
      program <- Sys.readlink("/proc/self/exe")
      pprof <- system.time(gcFirst = FALSE, {
        .Call("gperftools_stop")
        text <- system2("google-pprof", c("--text", program, out), stdout = TRUE, stderr = FALSE)
      })[[3]]
      stopifnot(length(text) > 1)
      list(
        cpu = apply(times, 1, min), tables = tables, pprof = pprof,
        cut = sum(stacks$total_pct[stacks$name == "<truncated>"])
      )
    }, workload, probe)
    report(
      paste(name, "at 1 kHz, CPU"), run$cpu[["fine"]], run$cpu[["plain"]], "unprofiled", "s", 1.02
    )
    report(
      paste(name, "with the tick, CPU"), run$cpu[["tick"]], run$cpu[["plain"]], "unprofiled",
      "s", 1.005
    )
    report(paste(name, "stacks not whole"), run$cut, 0.5, "goal", "%", 1)
    report(
      paste(name, "end to table"), run$tables[[1]], run$pprof, "google-pprof --text", "s", 1 / 5
    )
    report(
      paste(name, "end to table, again"), run$tables[[2]], run$tables[[1]], "the first time", "s", 1
    )
  }

  start_ms <- replicate(5, in_process(function() {
    ms <- function(code) {
      started <- Sys.time()
      code
      1000 * as.numeric(Sys.time() - started)
    }
    ms(NULL)
    ms(NULL)
    c(
      ms(library(nprof)), ms(nprof::profile(NULL)),
      stats::median(replicate(50, ms(nprof::profile(NULL))))
    )
  }))
  start_ms <- apply(start_ms, 1, stats::median)
  report("library(nprof)", start_ms[[1]], 30, "goal", "ms", 1)
  report("an empty profile, the first", start_ms[[2]], 5, "goal", "ms", NA)
  report("an empty profile", start_ms[[3]], 5, "goal", "ms", 1)
})
