# subset(): a part of a profile.

#' Take a part of a profile
#'
#' Keeps the stacks that meet every condition given. The result is a profile, so every reader, plot
#' and export works on it.
#'
#' @inheritParams summary
#' @param x A profile.
#' @param focus Names of functions, regions or markers. Keeps the stacks that pass through any.
#' @param drop Such names. Leaves out the stacks that pass through any, and their time.
#' @param thread,pid Keeps these threads (by id or name) or processes, as `summary(p, by =
#'   "thread")` lists them.
#' @param frames `"user"` folds plumbing for good. The default leaves that choice to each reader.
#' @param ... Not used.
#' @return A profile. A region that lost some of its time no longer has a count of entries.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' summary(subset(p, focus = "simulate"))
subset.nprof_profile <- function(x, focus = NULL, drop = NULL, thread = NULL, pid = NULL,
                                 frames = "all", own = NULL, ...) {
  # A misspelt argument must not pass for no condition at all.
  if (...length() > 0) {
    abort("argument", "subset() takes only `focus`, `drop`, `thread`, `pid`, `frames` and `own`.")
  }
  view <- profile_view(x, frames, own)
  through <- function(names, arg) {
    check_strings(names, "names of functions", arg)
    passes_through(view, find_functions(view, names, x))
  }
  threads <- rep(TRUE, nrow(view$threads))
  if (!is.null(thread)) {
    known <- view$threads[[if (is.character(thread)) "name" else "thread"]]
    threads <- known %in% known_ids(thread, known, "thread", "thread")
  }
  if (!is.null(pid)) {
    pid <- known_ids(pid, c(view$threads$pid, view$processes$pid), "pid", "process")
    threads <- threads & view$threads$pid %in% pid
  }
  keep <- threads[view$stacks$thread]
  if (!is.null(focus)) keep <- keep & through(focus, "focus")
  if (!is.null(drop)) keep <- keep & !through(drop, "drop")

  lost <- rebuild_nodes(keep_stacks(view, !keep))
  cut <- lost$functions$name[is_sampled(lost) & lost$functions$kind == "region"]
  view$regions <- take_rows(view$regions, which(!view$regions$name %in% cut))
  view <- rebuild_nodes(keep_stacks(view, keep))
  view$stacks$thread <- cumsum(threads)[view$stacks$thread]
  view$threads <- take_rows(view$threads, which(threads))
  if (!is.null(pid) || !is.null(thread)) {
    stays <- view$processes$pid %in% c(pid, view$threads$pid)
    view$processes <- take_rows(view$processes, which(stays))
  }
  view
}

known_ids <- function(ids, known, arg, by) {
  if (!(is.numeric(ids) || is.character(ids)) || anyNA(ids)) abort_argument(arg, "ids", ids)
  unknown <- ids[!ids %in% known]
  if (length(unknown) > 0) {
    id <- inline_name(format(unknown[[1]], scientific = FALSE))
    abort(
      "unknown", "The profile has no ", by, " ", id,
      ". See summary(p, by = \"", by, "\") for those that it has."
    )
  }
  ids
}

# Leaves unused nodes behind, for rebuild_nodes() to drop.
keep_stacks <- function(p, keep) {
  p$stacks <- take_rows(p$stacks, which(keep))
  p$timeline <- take_rows(p$timeline, which(keep[p$timeline$stack]))
  p$timeline$stack <- cumsum(keep)[p$timeline$stack]
  p
}
