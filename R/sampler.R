# The sampler's state, and its start and stop.

# `layout` is what the sampler can read of this R, `settings` belongs to the running profile, and
# `last` is the last finished one.
session <- new.env(parent = emptyenv())

# Which parts of R's private state passed their checks; NULL if this build does not sample.
r_layout <- function() {
  if (is.null(session$layout)) {
    # do.call() puts byte code on the stack, even if this package has none.
    session$layout <- do.call(.Call, list(C_find_layout, sys.calls(), sys.frames()))
  }
  session$layout
}

# A forked child inherits the settings, but not the sampler.
is_sampling <- function() !is.null(session$settings) && .Call(C_is_sampling)

#' Start sampling. The calls under way now will not appear in any stack
#' @param settings From check_settings().
#' @param by The name of the function that is to stop it.
#' @noRd
start_sampling <- function(settings, by) {
  suspendInterrupts({
    workers <- if (settings$workers) invite_workers(settings)
    session$settings <- c(settings, list(by = by, invitation = workers))
    failure <- start_sampler(settings, workers$directory)
    if (!is.null(failure)) {
      dismiss_workers(workers)
      resume_as_worker(NULL)
    }
  })
  if (!is.null(failure)) abort("start", "nprof could not start: ", failure, ".")
}

# NULL, or why it failed. With a `launcher`, it records for the profile that owns `directory`.
start_sampler <- function(settings, directory, launcher = NULL) {
  .Call(C_start, settings$interval, settings$timer == "auto", settings$memory, directory, launcher)
}

stop_sampling <- function(partial = FALSE) {
  if (!is_sampling()) {
    return()
  }
  p <- settings <- NULL
  on.exit(suspendInterrupts({
    dismiss_workers(settings$invitation)
    resume_as_worker(p)
  }))
  suspendInterrupts({
    .Call(C_stop)
    settings <- session$settings
    session$settings <- session$last <- NULL
    p <- merge_recording(NULL, settings)
    if (!is.null(p)) p$info$partial <- partial
    session$last <- p
    if (!is.null(p)) {
      session$last <- p <- add_workers(p, read_workers(settings$invitation$directory, settings))
    }
  })
  # An error on its way out of the profiled code matters more.
  if (is.null(p) && !partial) abort_memory()
}
