# Recording a profile.

#' Profile R and native code
#'
#' `profile()` runs an expression and samples it. The result holds R calls and C, C++ and Fortran
#' frames in one tree: CPU time for every thread, and the time that R's main thread spent waiting.
#' [nprof()] is the same function. `library(nprof)` does not attach `profile()`, so as not to mask
#' [stats::profile()]: write `nprof::profile()` or `nprof()`.
#'
#' `profile_start()` and `profile_stop()` record whatever runs between them. Only one profile can
#' run at a time.
#'
#' An error or interrupt in `expr` reaches the caller unchanged, and `last_profile()` then holds
#' what was recorded up to it, marked partial.
#'
#' Recording needs Linux on x86-64 or aarch64. [diagnose()] says what works on this machine.
#'
#' @param expr The code to profile. It runs once, in the caller's frame, so its assignments stay.
#'   Its value is not kept.
#' @param interval The CPU seconds between samples, from 0.0001 to 1. It is a request: where the
#'   kernel refuses `perf_event_open`, samples come at its tick, every 1 to 10 ms. Totals are right
#'   at any rate.
#' @param workers Whether to profile R processes that are forked or started meanwhile, as by
#'   parallel, callr, future and mirai: see `vignette("threads", "nprof")`. For a cluster that
#'   already runs, use [profile_cluster()].
#' @param memory Whether to record allocations too. See [nprof_memory].
#' @section Options:
#' * `nprof.timer`: `"auto"`, the default, or `"tick"` never to use `perf_event_open`.
#' * `nprof.debuginfod`: `TRUE` to fetch missing debug information from the servers named in the
#'   `DEBUGINFOD_URLS` environment variable. Otherwise nprof never uses the network.
#' @return An [nprof_profile]. `profile_start()` returns `NULL`, invisibly.
#' @seealso [summary()], [call_tree()], [listing()] and [explore_profile()] to read it.
#' @export
#' @examplesIf !is.null(nprof:::r_layout())
#' x <- runif(1e5)
#' p <- nprof::profile(smooth.spline(x, sin(9 * x) + rnorm(1e5)))
#' p
#'
#' profile_start()
#' y <- sort(runif(1e6))
#' profile_stop()
profile <- function(expr, interval = 0.001, workers = TRUE, memory = FALSE) {
  if (missing(expr)) abort("argument", "`expr` is missing. Give the code to profile.")
  settings <- check_settings(interval, workers, memory)
  # Twice, since a second interrupt can cut the first short before it has done anything.
  on.exit(stop_sampling(partial = TRUE))
  on.exit(stop_sampling(partial = TRUE), add = TRUE)
  start_sampling(settings, by = "profile")
  expr
  stop_sampling()
  session$last
}

#' @rdname nprof-package
#' @export
nprof <- profile

#' @rdname profile
#' @export
profile_start <- function(interval = 0.001, workers = TRUE, memory = FALSE) {
  start_sampling(check_settings(interval, workers, memory), by = "profile_start")
  invisible()
}

#' @rdname profile
#' @export
profile_stop <- function() {
  if (!is_sampling()) {
    abort("not_running", "No profile is running. Call profile_start() first.")
  }
  if (session$settings$by != "profile_start") {
    abort(
      "not_running",
      "The running profile belongs to ", session$settings$by, "(), and stops when that ends. ",
      "Remove this profile_stop()."
    )
  }
  stop_sampling()
  session$last
}

#' @rdname profile
#' @export
last_profile <- function() {
  if (is.null(session$last)) {
    abort("no_profile", "No profile has been recorded yet. Run nprof::profile(expr) first.")
  }
  session$last
}

# Everything that can stop a profile from starting is found here, before anything has changed.
check_settings <- function(interval, workers, memory) {
  check_number(interval, 0.0001, 1)
  check_flag(workers)
  check_flag(memory)
  timer <- getOption("nprof.timer", "auto")
  check_choice(timer, c("auto", "tick"), "options(nprof.timer)")
  debuginfod <- getOption("nprof.debuginfod", FALSE)
  check_flag(debuginfod, "options(nprof.debuginfod)")
  if (is.null(r_layout())) {
    abort(
      "unsupported",
      "This build of nprof cannot record: sampling needs Linux on x86-64 or aarch64. ",
      "Record there, save with write_profile(), and open the file here with read_profile()."
    )
  }
  if (is_sampling()) {
    abort("nested", "A profile is already running. Let it end, or call profile_stop(), first.")
  }
  list(interval = interval, workers = workers, memory = memory, timer = timer,
       debuginfod = debuginfod)
}
