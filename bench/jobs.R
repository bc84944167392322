# Real packages: how whole their stacks are, and how soon the answer comes.

local({
  probe <- compile_probe("sample.c")
  in_process <- function(code, ...) {
    callr::r(code, list(...), env = c(callr::rcmd_safe_env(), OPENBLAS_NUM_THREADS = "1"))
  }

  for (name in names(workloads)) {
    run <- in_process(function(workload, probe) {
      dyn.load(probe)
      source(workload)
      job <- get("job")
      job()
      table_seconds <- function() {
        nprof::profile_start()
        job()
        system.time(utils::capture.output(print(nprof::profile_stop())), gcFirst = FALSE)[[3]]
      }
      tables <- c(table_seconds(), table_seconds())
      stacks <- nprof::summary(nprof::last_profile())

      Sys.setenv(CPUPROFILE_FREQUENCY = 1000)
      .Call("gperftools_start", out <- tempfile())
      job()
      program <- Sys.readlink("/proc/self/exe")
      pprof <- system.time(gcFirst = FALSE, {
        .Call("gperftools_stop")
        text <- system2("google-pprof", c("--text", program, out), stdout = TRUE, stderr = FALSE)
      })[[3]]
      stopifnot(length(text) > 1)
      cut <- sum(stacks$total_pct[stacks$name == "<truncated>"])
      list(tables = tables, pprof = pprof, cut = cut)
    }, workloads[[name]], probe)
    report(paste(name, "stacks not whole"), run$cut, 0.5, "goal", "%", 1)
    report(
      paste(name, "end to table"), run$tables[[1]], run$pprof, "google-pprof --text", "s", 1 / 5
    )
    report(
      paste(name, "end to table, again"), run$tables[[2]], run$tables[[1]], "the first time", "s", 1
    )
  }
})
