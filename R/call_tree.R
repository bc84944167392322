# call_tree(): the tree of calls, from the roots down or from the leaves up.

#' The tree of calls
#'
#' One tree of R and native functions, with the heaviest call first at each level.
#'
#' @inheritParams summary
#' @param p A profile. By default, the last one recorded.
#' @param focus Names of functions or regions to start the tree from. It then shows what they call,
#'   or if `inverted`, what calls them.
#' @param inverted Whether to start from the functions that were running, with their callers beneath
#'   them, up to 1,000 calls away.
#' @param min_pct Leave out calls with less than this percentage of the tree's time and memory.
#' @return A data frame with a row for each call, in the order printed: the row of its `parent` (0
#'   for a root), its `depth`, and the columns of [summary()]. `samples`, `alloc` and `peak` include
#'   all that is beneath the row. Percentages are of the whole profile.
#'
#'   Printing shows the first 200 rows; `print(x, n = Inf)` shows all.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' call_tree(p)
#' call_tree(p, focus = "simulate", min_pct = 5)
#' call_tree(p, inverted = TRUE, min_pct = 10)
call_tree <- function(p = last_profile(), focus = NULL, inverted = FALSE, min_pct = 1,
                      frames = "user", own = NULL) {
  check_flag(inverted)
  check_number(min_pct, 0, 100)
  view <- profile_view(p, frames, own)
  cpu <- sum(view$stacks$cpu)
  if (!is.null(focus)) {
    check_strings(focus, "names of functions")
    view <- focus_view(view, find_functions(view, focus, p), inverted)
  }
  time <- sum(view$stacks$cpu, view$stacks$wait)
  tree <- function_tree(view, inverted, min_pct / 100)
  heaviest <- pmax(
    share(tree$total_cpu, sum(view$stacks$cpu)), share(tree$total_wait, time),
    share(tree$total_alloc, sum(view$stacks$alloc)), share(tree$total_peak, sum(view$stacks$peak))
  )
  # Sums in another order may fall short of an exact percentage by a rounding error.
  tree <- take_nodes(tree, which(100 * heaviest >= min_pct * (1 - 1e-9)))
  rank <- order(tree$total_cpu + tree$total_wait, decreasing = TRUE)
  tree <- take_nodes(tree, order(.Call(C_tree_preorder, tree$parent, rank)))
  if (inverted) tree$self_cpu <- tree$total_cpu * (tree$depth == 1L)
  rows <- c(tree[c("parent", "depth")], function_columns(view, tree$fn), tree[sum_columns])
  new_result(rows, view, "nprof_call_tree", "total", cpu)
}

take_nodes <- function(tree, rows) {
  tree <- take_rows(tree, rows)
  tree$parent <- match(tree$parent, rows, 0L)
  tree
}

# Only the stacks through a `wanted` function: from its outermost call down, or if `inverted` as far
# as its innermost.
focus_view <- function(view, wanted, inverted) {
  nearest <- nearest_node(view, wanted[node_functions(view)])
  end <- nearest[view$stacks$node]
  if (inverted) view$stacks$node <- end
  rebuild_nodes(keep_stacks(view, end > 0L), view$nodes$frame * (inverted | nearest > 0L))
}

#' @export
print.nprof_call_tree <- function(x, n = 200, ...) {
  if (is_reshaped(x, c("depth", "name", "kind", "library", "self", "total"))) {
    return(NextMethod())
  }
  figures <- function(rows) {
    columns <- figure_columns(rows[setdiff(names(rows), "self_pct")])
    columns[order(names(columns) %in% c("total", "%"), decreasing = TRUE)]
  }
  print_result(x, n, figures = figures, function(rows) {
    # A function with no name already goes by its library.
    tag <- ifelse(rows$kind == "native" & !startsWith(rows$name, rows$library), rows$library, NA)
    tag[rows$kind == "region"] <- "region"
    suffix <- ifelse(is.na(tag), "", paste0(" [", tag, "]"))
    list(call = paste0(tree_indent(rows$depth), rows$name, suffix))
  })
}

# Two spaces a level, or one if the tree is deep. At the edge of its room the tree starts again from
# the left, and rows give their depth.
tree_indent <- function(depth) {
  room <- max(getOption("width") - 55L, 10L)
  level <- depth - 1L
  if (2L * max(level) <= room) {
    return(strrep("  ", level))
  }
  paste0(strrep(" ", level %% room), ifelse(level >= room, paste0(depth, ": "), ""))
}
