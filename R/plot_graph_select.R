# Chooses the functions and calls that a call graph shows, for plot() and the dot format.

graph_node_min_share <- 0.005
graph_edge_min_share <- 0.02
graph_edges_per_node <- 1.5

#' Rank functions by how much they tell
#'
#' Most frames only hand their time on to one callee. What tells is where time is spent, where it
#' divides or joins, where it enters native code, and the user's own code.
#' @return `functions` (`fn`, `self`, `total`, `own`), best first; every direct call, as `calls`;
#'   the `whole` weight; and a small `view` with only these functions.
#' @noRd
rank_graph <- function(view, weight, nodes_max) {
  own <- own_functions(view)
  count <- length(own)
  view <- function_view(view)
  totals <- function_totals(view)
  calls <- call_edges(view)
  calls <- take_rows(calls, which(calls$caller != calls$callee))
  flow <- calls[[paste0("total_", weight)]]
  fn <- totals$fn
  self <- totals[[paste0("self_", weight)]]
  total <- totals[[paste0("total_", weight)]]
  whole <- sum(view$stacks[[weight]])

  library <- match(view$functions$library, view$functions$library)
  is_native <- view$functions$kind == "native"
  crosses <- function(x) x[calls$caller] != x[calls$callee]
  entry <- own[calls$caller] / 2 + crosses(is_native) / 5 + crosses(library) / 50
  divides <- pmax(0, total - self - group_max(flow, calls$caller, count)[fn])
  joins <- pmax(0, total - group_max(flow, calls$callee, count)[fn])
  routes <- divides + joins / 4 + total * (own[fn] + 0.01) +
    group_max(flow * entry, calls$callee, count)[fn]
  name <- valid_text(view$functions$name[fn])
  # Called from everywhere and calling everything, these would only tie the graph in knots.
  is_glue <- name %in% c(wrapper_names, "FUN", "<Anonymous>", "GOMP_parallel") & !own[fn]
  score <- self + routes * ifelse(is_glue, 0.01, ifelse(is_nameless(name), 0.2, 1))

  best <- order(-score)
  best <- utils::head(best[total[best] > graph_node_min_share * max(total, 0)], nodes_max)
  functions <- take_rows(list(fn = fn, self = self, total = total, own = own[fn]), best)
  list(
    functions = functions, calls = calls, whole = whole, view = keep_functions(view, fn[best])
  )
}

# Folds every other function of a function_view() into its caller, and drops stacks left empty.
keep_functions <- function(view, fn) {
  key <- node_functions(view)
  tree <- .Call(C_tree_merge, view$nodes$parent, key * (key %in% fn), view$stacks$node)
  view$nodes <- list2DF(list(parent = tree$parent, frame = tree$key))
  view$stacks$node <- tree$ends
  view$stacks <- take_rows(view$stacks, which(tree$ends > 0))
  view
}

#' The graph of the best `count` functions
#' @param ranked From rank_graph().
#' @return `nodes` (`name`, `colour`, shares `self` and `total`, and the mean `depth` of
#'   first calls) and `edges` (`from` and `to`, rows of `nodes`; `share`; and whether it is
#'   `indirect`, mostly passing through functions left out), heaviest first.
#' @noRd
select_graph <- function(ranked, weight, count = nrow(ranked$functions)) {
  chosen <- take_rows(ranked$functions, seq_len(count))
  view <- keep_functions(ranked$view, chosen$fn)
  column <- paste0("total_", weight)
  first_calls <- node_totals(view)[[column]] * outermost_nodes(view)
  depths <- list(first_calls * .Call(C_tree_depths, view$nodes$parent))
  fns <- take_rows(view$functions, chosen$fn)
  nodes <- list2DF(list(
    name = fns$name, colour = kind_colours$light[kind_rows(fns$kind, chosen$own)],
    self = chosen$self / ranked$whole, total = chosen$total / ranked$whole,
    depth = group_sums(depths, match(node_functions(view), chosen$fn), count)[[1]] / chosen$total
  ))

  calls <- call_edges(view)
  calls <- take_rows(calls, which(calls$caller != calls$callee & calls[[column]] > 0))
  calls <- take_rows(calls, order(-calls[[column]]))
  pair <- function(x) x$caller * (nrow(view$functions) + 1) + x$callee
  direct <- ranked$calls[[column]][match(pair(calls), pair(ranked$calls))]
  edges <- list(
    from = match(calls$caller, chosen$fn), to = match(calls$callee, chosen$fn),
    share = calls[[column]] / ranked$whole, indirect = is.na(direct) | direct < calls[[column]] / 2
  )
  # Each function keeps its main caller.
  main <- !duplicated(edges$to)
  spare <- !main & edges$share >= graph_edge_min_share
  shown <- main | (spare & cumsum(spare) <= graph_edges_per_node * count - sum(main))
  list(nodes = nodes, edges = take_rows(edges, which(shown)))
}

node_share_text <- function(nodes) {
  ifelse(
    nodes$self < 0.0005 | percent_text(nodes$self) == percent_text(nodes$total),
    paste0(percent_text(nodes$total), ifelse(nodes$self < 0.0005, "", " self")),
    paste0(percent_text(nodes$total), ", ", percent_text(nodes$self), " self")
  )
}
