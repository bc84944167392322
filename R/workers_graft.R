# Putting workers' stacks under the calls that used them.

# A call that waits for less than this in all, as for a disk, is not waiting for a process.
process_wait_seconds <- 0.05

#' Add workers to a profile, a generation at a time, since workers launch workers
#' @param parts From read_workers().
#' @noRd
add_workers <- function(p, parts) {
  parts <- lapply(parts, fold_serving, main = p$processes$pid[[1]])
  while (length(parts) > 0) {
    launchers <- vapply(parts, `[[`, 0L, "launcher")
    pids <- vapply(parts, function(part) part$profile$processes$pid[[1]], 0L)
    # A process id can come round again, and so make a cycle.
    ready <- !launchers %in% pids | all(launchers %in% pids)
    distinct <- unique(launchers[ready])
    uses <- lapply(distinct, find_uses, p = p)
    pieces <- Map(split_by_use, parts[ready], uses[match(launchers[ready], distinct)])
    pieces <- unlist(pieces, recursive = FALSE)
    field <- function(name) c(0, vapply(pieces, `[[`, 0, name))
    p <- merge_profiles(
      c(list(p), lapply(pieces, `[[`, "profile")),
      under = field("under"), start = c(0, field("started")[-1] - p$info$started)
    )
    # A cluster's workers start to record a moment before the profile does.
    p$timeline$time <- pmax(p$timeline$time, 0)
    parts <- parts[!ready]
  }
  p
}

#' Which call of a process was using workers, from when
#' @return Ascending `time`s since 1970, and from each on the node that workers' stacks go `under`.
#' @noRd
find_uses <- function(p, launcher) {
  if (!launcher %in% p$threads$pid) launcher <- p$processes$pid[[1]]
  on_main <- (p$threads$pid == launcher & p$threads$thread == launcher) %in% TRUE
  # Time that was never seen has no known place in the timeline, and would hide what was.
  telling <- on_main[p$stacks$thread] & !passes_through(p, is_marker(p, "<unsampled>"))
  rows <- in_turn(take_rows(p$timeline, which(telling[p$timeline$stack])))
  node <- p$stacks$node[rows$stack]
  under <- using_calls(p)[node]
  # While it does something else, they belong to what that shares with the last call to use them.
  last_use <- value_at(under, cummax(seq_along(under) * (under > 0)), 0L)
  under[under == 0] <- common_callers(p, last_use[under == 0], node[under == 0])
  list(time = c(-Inf, p$info$started + rows$time), under = c(0L, under))
}

# For each node, the call at or above it that hands work to other processes, or 0.
using_calls <- function(p) {
  nodes <- describe_nodes(p)
  parent <- p$nodes$parent
  is_shell <- nodes$package %in% "base" & nodes$name %in% c("system", "system2")
  is_engine <- nodes$is_engine | is_shell
  # The outermost of the innermost run of engine calls. Between them stand R's own functions.
  breaks_run <- nearest_node(p, is_engine | (nodes$is_call & !nodes$package %in% base_packages))
  starts_run <- is_engine & !value_at(is_engine, value_at(breaks_run, parent, 0L), FALSE)
  call <- nearest_node(p, starts_run)
  # Any other wait but a sleep may be for a process, as in readLines(pipe(...)).
  waiter <- nearest_node(p, nodes$is_call)
  waits <- call == 0 & nodes$name == "<wait>" & !value_at(nodes$name, waiter) %in% "Sys.sleep"
  waited <- group_sums(p$stacks["wait"], (waiter * waits)[p$stacks$node], length(call))$wait
  waits <- waits & value_at(waited, waiter, 0) >= process_wait_seconds
  replace(call, waits, waiter[waits])
}

# For each pair, the innermost R call above `used` whose function is also above `other`, or 0.
common_callers <- function(p, used, other) {
  parent <- p$nodes$parent
  nodes <- describe_nodes(p)
  by_function <- .Call(C_tree_merge, parent, p$frames$fn[p$nodes$frame], seq_along(parent))$ends
  pair <- row_ids(list(used, other))
  a <- used[first_rows(pair)]
  b <- other[first_rows(pair)]
  depth <- .Call(C_tree_depths, parent)
  repeat {
    apart <- a > 0 & value_at(by_function, a, 0L) != value_at(by_function, b, 0L)
    if (!any(apart)) break
    lift_a <- apart & value_at(depth, a, 0L) >= value_at(depth, b, 0L)
    a[lift_a] <- parent[a[lift_a]]
    b[apart & !lift_a] <- parent[b[apart & !lift_a]]
  }
  value_at(nearest_node(p, nodes$is_call), a, 0L)[pair]
}

#' Split a worker's profile among the calls that used it
#'
#' Each stack's totals are shared out as its moments are. One with no moment goes to the call that
#' used this worker most.
#' @return Pieces, each with a `profile`, the node that it goes `under`, and when it `started`.
#' @noRd
split_by_use <- function(part, uses) {
  p <- part$profile
  piece <- function(p, under) {
    list(profile = p, under = under, started = max(p$info$started, 0, na.rm = TRUE))
  }
  moments <- p$timeline
  middle <- p$info$started + moments$time + moments$duration / 2
  under <- uses$under[findInterval(middle, uses$time)]
  calls <- unique(under)
  if (part$launcher == 0 || length(calls) <= 1) {
    return(list(piece(p, if (part$launcher == 0) 0 else c(calls, 0)[[1]])))
  }
  by_call <- group_sums(list(moments$duration), match(under, calls), length(calls))[[1]]
  calls <- calls[order(by_call)]
  turn <- match(under, calls)
  seconds <- function(rows) {
    group_sums(list(moments$duration * rows), moments$stack, nrow(p$stacks))[[1]]
  }
  left <- p$stacks
  pieces <- list()
  for (i in seq_along(calls)) {
    here <- turn == i
    is_last <- i == length(calls)
    fraction <- if (is_last) 1 else seconds(here) / pmax(seconds(turn >= i), .Machine$double.xmin)
    taken <- p
    taken$stacks[measures] <- lapply(left[measures], `*`, fraction)
    taken$stacks$samples <- round(taken$stacks$samples)
    left[measures] <- Map(`-`, left[measures], taken$stacks[measures])
    taken$timeline <- take_rows(moments, which(here))
    if (!is_last) taken$regions <- take_rows(p$regions, integer())
    taken <- rebuild_nodes(keep_stacks(taken, Reduce(`+`, taken$stacks[measures]) > 0))
    pieces[[i]] <- piece(taken, calls[[i]])
  }
  pieces
}
