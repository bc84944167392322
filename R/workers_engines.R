# What the packages that run workers add to a stack, and folding it away.

engine_packages <- c(
  "parallel", "parallelly", "snow", "callr", "processx", "future", "future.apply", "future.callr",
  "future.mirai", "furrr", "mirai", "nanonext", "foreach", "doParallel", "doMC", "doFuture"
)

# Functions of base R through which engines reach a task; and those that a script also calls itself.
task_wrappers <- c(
  "tryCatch", "withCallingHandlers", "withRestarts", "try", "do.call", "local", "eval", "evalq",
  "eval.parent", "suppressWarnings", "suppressMessages"
)
task_loops <- c("lapply", "mapply", ".mapply", "saveRDS")
forking_calls <- c("mclapply", "mcparallel")
# Where a worker waits for its next task.
idle_calls <- c("unserialize", "serialize", "socketSelect", "socketConnection")

# Each node's function; whether it `is_call`, a visible R call; and whether that `is_engine`'s.
describe_nodes <- function(p) {
  frame <- p$nodes$frame
  nodes <- take_rows(p$functions[c("name", "kind", "library", "package")], p$frames$fn[frame])
  nodes$plumbing <- p$frames$plumbing[frame]
  nodes$is_call <- nodes$kind == "R" & !nodes$plumbing
  nodes$is_engine <- nodes$kind == "R" & nodes$package %in% engine_packages
  nodes
}

#' Mark a worker's serving loop as plumbing, and drop its waiting for work
#' @param part From read_workers().
#' @param main The process that makes the profile.
#' @noRd
fold_serving <- function(part, main) {
  part <- cut_cluster_fork(part, main)
  p <- part$profile
  nodes <- describe_nodes(p)
  parent <- p$nodes$parent
  in_base <- nodes$package %in% "base"
  # A fork's task is a promise, which serialize() forces.
  call_above <- nearest_node(p, nodes$is_call)
  tries <- value_at(call_above, parent[nodes$name == "try"], 0L)
  forces <- nodes$name == "serialize" & seq_along(parent) %in% tries
  is_loop <- in_base & (nodes$name %in% task_loops | forces)
  runs_r <- nodes$library %in% c("R", "libR.so") | startsWith(nodes$name, "__libc_start")
  passive <- nodes$plumbing | is_loop | (in_base & nodes$name %in% task_wrappers) |
    (runs_r & call_above == 0)
  caller <- value_at(nearest_node(p, !passive), parent, 0L)
  # callr's loop is a bare script, known only by its handlers.
  handled <- nearest_node(p, in_base & nodes$name == "withCallingHandlers") > 0
  at_start <- part$launcher != 0 & caller == 0 & (handled | !is_loop)
  serving <- (passive | nodes$is_engine) & (at_start | value_at(nodes$is_engine, caller, FALSE))
  if (part$launcher == 0) {
    # Down to the fork, these are the parent's calls, and must look as they do there.
    forks <- nearest_node(p, nodes$is_engine & nodes$name %in% forking_calls)
    serving <- serving & value_at(forks, parent, 0L) > 0
  }

  is_work <- nodes$is_call & !serving & !nodes$is_engine & !(in_base & nodes$name %in% idle_calls)
  engine <- nearest_node(p, nodes$is_engine)
  idle <- p$stacks$wait > 0 & (nearest_node(p, is_work) <= engine)[p$stacks$node]

  folded <- unique(p$nodes$frame[serving])
  copies <- take_rows(p$frames, folded)
  copies$plumbing[] <- TRUE
  p$nodes$frame[serving] <- nrow(p$frames) + match(p$nodes$frame[serving], folded)
  p$frames <- bind_rows(list(p$frames, copies))
  part$profile <- rebuild_nodes(keep_stacks(p, !idle))
  part
}

# A fork that serves a cluster is used by later calls, not by the one that made it.
cut_cluster_fork <- function(part, main) {
  p <- part$profile
  nodes <- describe_nodes(p)
  is_maker <- nodes$is_engine & nodes$name == "newForkNode"
  serves <- nearest_node(p, is_maker) > 0 & nodes$is_engine & nodes$name == "workLoop"
  if (!any(serves)) {
    return(part)
  }
  within <- nearest_node(p, serves) > 0 | nodes$kind == "marker"
  list(
    profile = rebuild_nodes(p, p$nodes$frame * within),
    launcher = if (part$launcher == 0) main else part$launcher
  )
}
