# The cost of one sample, and of sampling, for nprof, Rprof with lines, gperftools and an empty
# handler. Each profiler runs in a process of its own, in turns.

local({ # nolint: cyclocomp_linter. It counts the whole file as one function.
  probe <- compile_probe("sample.c")

  # Runs `measure(descend)` under one profiler, and returns its value with the number of samples.
  under <- function(profiler, timed, measure, ...) {
    callr::r(function(probe, profiler, timed, measure, ...) {
      dyn.load(probe)
      code <- "function(depth, then) {\n if (depth > 1) descend(depth - 1, then) else then()\n}"
      descend <- eval(parse(text = code, keep.source = TRUE), globalenv())
      assign("descend", compiler::cmpfun(descend), globalenv())
      out <- tempfile()
      # Untimed, a profiler's own timer is as slow as it can be, and the probe sends the signals.
      interval <- if (timed) 0.001 else 0.9
      Sys.setenv(CPUPROFILE_FREQUENCY = round(1 / interval))
      options(nprof.timer = if (profiler == "tick") "tick" else "auto")
      switch(profiler,
        nprof = ,
        tick = nprof::profile_start(interval),
        Rprof = Rprof(out, interval = interval, line.profiling = TRUE),
        gperftools = .Call("gperftools_start", out),
        empty = .Call("empty_start", if (timed) "fine" else "none")
      )
      descend(300, function() NULL)
      started <- c(proc.time()[["elapsed"]], .Call("others_cpu"))
      value <- measure(c(nprof = 23, Rprof = 27, gperftools = 27, empty = 12)[profiler], ...)
      used <- c(proc.time()[["elapsed"]], .Call("others_cpu")) - started
      samples <- switch(profiler,
        nprof = ,
        tick = sum(nprof::profile_stop()$stacks$samples),
        Rprof = length(c(Rprof(NULL), readLines(out))),
        gperftools = .Call("gperftools_stop"),
        1000 * used[[1]]
      )
      list(value = value, rate = samples / used[[1]], others = used[[2]] / used[[1]])
    }, list(probe, profiler, timed, measure, ...),
    env = c(callr::rcmd_safe_env(), OPENBLAS_NUM_THREADS = "1"))
  }

  depths <- c(5, 50, 300)

  # The handler alone: the median time to deliver a signal, in microseconds. The stack is either
  # the same each time, or made anew from the root.
  handler_us <- function(profiler) {
    under(profiler, FALSE, function(signal, depths) {
      once <- function() .Call("time_signal", signal)
      many <- function() {
        seconds <- numeric(500)
        for (i in 1:500) seconds[[i]] <- .Call("time_signal", signal)
        seconds
      }
      descend <- get("descend", globalenv())
      1e6 * rbind(
        vapply(depths, function(depth) stats::median(descend(depth - 1, many)), 0),
        vapply(depths, function(depth) stats::median(replicate(500, descend(depth - 1, once))), 0)
      )
    }, depths)$value
  }
  profilers <- stats::setNames(nm = c("nprof", "Rprof", "empty"))
  rounds <- replicate(3, lapply(profilers, handler_us), simplify = FALSE)
  handlers <- Reduce(function(best, round) Map(pmin, best, round), rounds)
  for (stack in 1:2) {
    for (i in seq_along(depths)) {
      beyond <- vapply(handlers, function(us) us[stack, i] - handlers$empty[stack, i], 0)
      report(
        sprintf("handler's work, %d calls deep%s", depths[[i]], c("", ", all new")[[stack]]),
        beyond[["nprof"]], beyond[["Rprof"]], "Rprof with lines", "us",
        if (stack == 1) c(1, 0.5, 0.5)[[i]] else NA
      )
    }
  }

  # With real timers: the share of a busy thread's time that is lost, beyond what is lost with no
  # profiler, plus the CPU time of the profiler's own threads. Other work on the machine only
  # adds to the loss, so the quietest tenth of a second counts.
  lost <- function(profiler, depth, on_new_thread = FALSE, idle_threads = 0) {
    run <- under(profiler, TRUE, function(signal, depth, on_new_thread, idle_threads) {
      .Call("add_idle_threads", idle_threads)
      get("descend", globalenv())(depth - 1, function() {
        shares <- numeric(40)
        for (i in 1:40) shares[[i]] <- .Call("lost_share", 0.1, on_new_thread)
        min(shares)
      })
    }, depth, on_new_thread, idle_threads)
    c(thread = run$value, others = if (on_new_thread) 0 else run$others, rate = run$rate)
  }
  quiet <- lost("none", 5)[["thread"]]
  slowdown <- function(run) 100 * (run[["thread"]] - quiet + run[["others"]])
  sample_us <- function(run) 1e4 * slowdown(run) / run[["rate"]]
  for (depth in depths) {
    runs <- lapply(stats::setNames(nm = c("nprof", "gperftools", "Rprof", "empty")), lost, depth)
    what <- sprintf("a sample with its timer, %d calls deep", depth)
    peers <- c(gperftools = "gperftools", Rprof = "Rprof with lines", empty = "empty handler")
    for (peer in names(peers)) {
      goal <- if (peer == "gperftools" && depth == 50) 1 / 20 else NA
      report(what, sample_us(runs$nprof), sample_us(runs[[peer]]), peers[[peer]], "us", goal)
    }
    if (depth == 50) main <- runs$nprof
  }
  report(
    sprintf("slowdown at %.0f Hz, 50 calls deep", main[["rate"]]), slowdown(main), 2, "goal", "%", 1
  )
  tick <- lost("tick", 50)
  report("slowdown with the tick timer", slowdown(tick), 0.5, "goal", "%", 1)
  report(
    "a sample on the tick, as gperftools' are, 50 calls deep", sample_us(tick),
    sample_us(lost("gperftools", 50)), "gperftools", "us", 1 / 20
  )
  report(
    "slowdown of another busy thread", slowdown(lost("nprof", 50, on_new_thread = TRUE)),
    slowdown(main), "main thread", "%", 1
  )
  report(
    "collector's share of a core, 256 idle threads",
    100 * lost("nprof", 50, idle_threads = 256)[["others"]], 1, "goal", "%", 1
  )
})
