# From a recording to a profile.

#' Name the stacks of a recording, and decide which code is the user's
#' @param directory Where another process has recorded, or `NULL` for this one's recording.
#' @return A profile, or `NULL` if there is no such recording or memory ran out.
#' @noRd
merge_recording <- function(directory, settings) {
  parts <- .Call(C_merge, directory, settings$debuginfod)
  if (is.null(parts)) {
    return(NULL)
  }
  parts <- lapply(parts, lapply, function(x) if (is.character(x)) valid_text(x) else x)
  run <- parts$run
  parts$info <- list(
    started = run$started, elapsed = run$elapsed, interval = run$interval,
    timer = if (run$fine) "fine" else "tick", memory = settings$memory,
    partial = !run$stopped, r_version = paste(R.version$major, R.version$minor, sep = ".")
  )
  parts$processes <- list(pid = run$pid, host = Sys.info()[["nodename"]])
  parts$notes <- recording_notes(as.list(run$losses), sum(parts$stacks$samples), r_layout())
  detect_own(keep_sources(new_profile(parts)))
}
