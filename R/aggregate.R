# Sums over a view's tree. Each result has a `self_` and a `total_` column for each of `measures`.

measures <- c("samples", "cpu", "wait", "alloc", "peak")
sum_columns <- c(paste0("self_", measures), paste0("total_", measures))

# An inverted tree has up to a node for each frame of each stack, so its depth is limited.
inverted_depth_max <- 1000L

node_functions <- function(view) view$frames$fn[view$nodes$frame]

# For each node, the nearest `wanted` node at or above it, or 0.
nearest_node <- function(view, wanted) .Call(C_tree_first, view$nodes$parent, wanted, wanted)

# Whether each stack passes through a `wanted` function.
passes_through <- function(view, wanted) {
  nearest_node(view, wanted[node_functions(view)])[view$stacks$node] > 0L
}

is_marker <- function(view, names) view$functions$kind == "marker" & view$functions$name %in% names

#' Sum stacks by a grouping of nodes
#' @param group Each node's group, from 1 to `groups`, or 0. A stack counts once in the total of
#'   each group that it passes through.
#' @param charged The group that takes each stack as self.
#' @noRd
group_totals <- function(view, group, groups, charged = group[view$stacks$node]) {
  weights <- as.list(view$stacks)[measures]
  used <- vapply(weights, sum, 0) > 0
  self <- total <- rep(list(numeric(groups)), length(measures))
  self[used] <- group_sums(weights[used], charged, groups)
  total[used] <- .Call(
    C_tree_totals, view$nodes$parent, view$stacks$node, weights[used], group, groups
  )
  list2DF(structure(c(self, total), names = sum_columns))
}

# The same sums by a grouping of stacks, where self and total are one.
stack_totals <- function(view, group, groups) {
  sums <- group_sums(view$stacks[measures], group, groups)
  list2DF(structure(c(sums, sums), names = sum_columns))
}

#' The call tree by function rather than by line
#' @param inverted Whether to read each stack from its leaf. A node's self is then that of the
#'   stacks that go no further, so a total is still self plus the children's totals.
#' @param min_share In an inverted tree, a node with less than this share of time and of memory may
#'   be left without children, which saves most of the work.
#' @return `parent` (an earlier row or 0), `fn` (a row of `view$functions`), `depth` and the sums.
#' @noRd
function_tree <- function(view, inverted = FALSE, min_share = 0) {
  tree <- .Call(C_tree_merge, view$nodes$parent, node_functions(view), view$stacks$node)
  if (inverted) {
    stacks <- view$stacks
    weight <- share(stacks$cpu) + share(stacks$wait) + share(stacks$alloc) + share(stacks$peak)
    tree <- .Call(
      C_tree_invert, tree$parent, tree$key, tree$ends, weight, min_share, inverted_depth_max
    )
  }
  view$nodes <- list2DF(list(parent = tree$parent, frame = tree$key))
  view$stacks$node <- tree$ends
  shape <- list(parent = tree$parent, fn = tree$key, depth = .Call(C_tree_depths, tree$parent))
  list2DF(c(shape, group_totals(view, seq_along(tree$key), length(tree$key))))
}

# `fn` and the sums, for each function that is on a stack.
function_totals <- function(view) {
  fn <- node_functions(view)
  count <- nrow(view$functions)
  totals <- c(list(fn = seq_len(count)), group_totals(view, fn, count))
  take_rows(totals, which(tabulate(fn, count) > 0))
}

# `caller`, `callee` (rows of `view$functions`) and the sums, for each call. Roots have no edge.
# Self is the callee's own, when called from this caller.
call_edges <- function(view) {
  callee <- node_functions(view)
  caller <- value_at(callee, view$nodes$parent, 0L)
  edge <- row_ids(list(caller, callee))
  first <- first_rows(edge)
  ends <- list(caller = caller[first], callee = callee[first])
  take_rows(c(ends, group_totals(view, edge, length(first))), which(ends$caller > 0L))
}

share <- function(part, whole = sum(part)) if (whole > 0) part / whole else 0 * part

# Each stack's samples of CPU time. Those of a waiting stack are only observations.
running_samples <- function(view) view$stacks$samples * (view$stacks$cpu > 0)

# The CPU seconds that a sample stands for, on average.
sample_seconds <- function(view) {
  samples <- running_samples(view)
  sum(view$stacks$cpu[samples > 0]) / sum(samples)
}

# Whether each node is its function's first on the path to it.
outermost_nodes <- function(view) {
  .Call(C_outermost_nodes, view$nodes$parent, node_functions(view), nrow(view$functions))
}

node_totals <- function(view) group_totals(view, seq_len(nrow(view$nodes)), nrow(view$nodes))

# The nodes on the path to each of `ends`, leaf first, and a factor that says whose they are.
leaf_first_paths <- function(parent, ends) {
  depths <- .Call(C_tree_depths, parent)[ends]
  list(node = rev(.Call(C_tree_paths, parent, ends)), owner = rev(rep(seq_along(ends), depths)))
}
