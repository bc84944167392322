# How much profiling slows real jobs.
#
# On a shared machine, one job's CPU time varies by far more than profiling adds. So two processes
# run the job, one of them profiled, and take turns of a few hundredths of a second: whatever
# disturbs one disturbs the other. Then they swap parts, which cancels any luck in their layout.

local({
  turn_ms <- 30
  swaps <- 2
  probe <- compile_probe("sample.c")
  nprof_with <- function(timer, memory, goal) {
    start <- bquote({
      options(nprof.timer = .(timer))
      nprof::profile_start(memory = .(memory))
    })
    list(start = start, stop = quote(nprof::profile_stop()), goal = goal)
  }
  empty_with <- function(timer) {
    list(start = bquote(.Call("empty_start", .(timer))), stop = quote(.Call("empty_stop")))
  }
  settings <- list(
    "unprofiled, as a control" = list(),
    "with an empty handler at 1 kHz" = empty_with("fine"),
    "at 1 kHz" = nprof_with("auto", FALSE, 1.02),
    "at 1 kHz with memory" = nprof_with("auto", TRUE, 1.05),
    "with an empty handler on the tick" = empty_with("tick"),
    "on the tick" = nprof_with("tick", FALSE, 1.005),
    "on the tick with memory" = nprof_with("tick", TRUE, 1.05)
  )

  load_job <- function(workload, probe) {
    dyn.load(probe)
    source(workload)
    nprof::profile(get("job")())
    NULL
  }
  # The process's CPU time includes the collector's. Starting and stopping are left out.
  time_job <- function(setting) {
    gc()
    eval(setting$start)
    on.exit(eval(setting$stop))
    sum(system.time(get("job")(), gcFirst = FALSE)[1:2])
  }

  # False once the process has finished its call.
  take_turn <- function(session) {
    session$resume()
    on.exit(session$suspend())
    session$poll_process(turn_ms) == "timeout"
  }

  # Calls a function in both processes, by turns, each with its own arguments.
  in_both <- function(pair, code, arguments) {
    for (session in pair) session$suspend()
    Map(function(session, own) session$call(code, own), pair, arguments)
    busy <- pair
    while (length(busy) > 0) busy <- Filter(take_turn, busy)
    lapply(pair, function(session) {
      session$resume()
      reply <- session$read()
      if (!is.null(reply$error)) stop(reply$error)
      reply$result
    })
  }

  # The CPU seconds with the setting and without it, each process having had both parts.
  swap <- function(pair, setting) {
    rowMeans(vapply(list(1:2, 2:1), function(order) {
      parts <- list(list(setting), list(list()))[order]
      unlist(in_both(pair, time_job, parts))[order]
    }, c(0, 0)))
  }

  env <- c(callr::rcmd_safe_env(), OPENBLAS_NUM_THREADS = "1")
  for (name in names(workloads)) {
    pair <- replicate(2, callr::r_session$new(callr::r_session_options(env = env)))
    in_both(pair, load_job, rep(list(list(workloads[[name]], probe)), 2))
    for (what in names(settings)) {
      seconds <- rowMeans(replicate(swaps, swap(pair, settings[[what]])))
      goal <- c(settings[[what]]$goal, NA)[[1]]
      report(paste(name, what), seconds[[1]], seconds[[2]], "unprofiled", "s", goal)
    }
    for (session in pair) session$close()
  }
})
