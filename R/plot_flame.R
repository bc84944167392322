# The flame graph.

flame_row_in <- c(min = 0.125, max = 0.28)
# A narrower box would not show.
flame_box_min_in <- 0.01
# A call that hands on this much of its time tells nothing by itself.
flame_chain_share <- 0.97
# A thinner spike may run off the page rather than change the rest.
flame_deep_share <- 0.01

draw_flame <- function(page, view, weight) {
  tree <- labelled_tree(view, function_tree(view), weight)
  tree$detail <- function(rows) percent_text(tree$width[rows] / sum(view$stacks[[weight]]))
  draw_flame_tree(page, tree, weight_heading(view, weight), kind_legend)
}

labelled_tree <- function(view, tree, weight) {
  list(
    parent = tree$parent, width = tree[[paste0("total_", weight)]],
    label = view$functions$name[tree$fn], own = own_functions(view)[tree$fn],
    colour = function_colours(view)[tree$fn]
  )
}

#' @param tree Columns `parent`, `width`, `label`, `own` and `colour`, and `detail`, a function that
#'   gives the figures for some rows.
#' @param legend A function of the colours drawn.
#' @noRd
draw_flame_tree <- function(page, tree, title, legend, note = NULL) {
  whole <- sum(tree$width[tree$parent == 0L])
  if (whole == 0) {
    return(draw_nothing(page, title))
  }
  scale <- (page$right - page$left) / whole
  # The heading takes about five rows.
  rows_max <- max(1, floor((page$top - page$bottom) / flame_row_in[["min"]]) - 5)
  shown <- which(tree$width * scale >= flame_box_min_in)
  nodes <- flame_rows(tree, shown, rows_max)
  left <- page$left + scale * flame_offsets(nodes)

  deeper <- max(nodes$row, 0L) - rows_max
  if (deeper > 0) note <- paste(c(note, "Deeper calls need a taller plot."), collapse = " ")
  drawn <- which(nodes$row <= rows_max & nodes$has_box)
  page <- draw_heading(page, title, legend(nodes$colour[drawn]), note)
  row <- nodes$row[drawn]
  height <- min(flame_row_in[["max"]], (page$top - page$bottom) / max(row, 1))
  draw_boxes(list(
    left = left[drawn], right = left[drawn] + scale * nodes$width[drawn],
    bottom = page$bottom + (row - 1) * height, top = page$bottom + row * height,
    colour = nodes$colour[drawn], label = nodes$label[drawn]
  ), function(boxes) tree$detail(shown[drawn[boxes]]))
}

#' Give a row to each of the nodes `shown`, which include their ancestors
#'
#' If there are more levels than `rows_max`, each chain of other people's calls of one colour that
#' only hand their time on becomes one box, that of its first node.
#' @return Those nodes, renumbered, with their `depth`, their `row`, the node that has their `box`,
#'   and whether that is themselves (`has_box`).
#' @noRd
flame_rows <- function(tree, shown, rows_max) {
  nodes <- take_rows(tree[c("parent", "width", "label", "own", "colour")], shown)
  parent <- nodes$parent <- match(nodes$parent, shown, 0L)
  nodes$row <- nodes$depth <- .Call(C_tree_depths, parent)
  nodes$box <- seq_along(parent)
  nodes$has_box <- rep(TRUE, length(parent))
  if (all(nodes$depth <= rows_max | nodes$width < flame_deep_share * max(nodes$width, 0))) {
    return(nodes)
  }
  inherits <- nodes$width >= flame_chain_share * value_at(nodes$width, parent, Inf)
  hands_on <- !nodes$own & nodes$box %in% parent[inherits]
  joins <- inherits & hands_on & value_at(hands_on, parent, FALSE) &
    nodes$colour == value_at(nodes$colour, parent, "")
  boxes <- .Call(C_tree_merge, parent, nodes$box * !joins, nodes$box)
  nodes$row <- .Call(C_tree_depths, boxes$parent)[boxes$ends]
  nodes$box <- boxes$key[boxes$ends]
  nodes$has_box <- !joins
  chained <- nodes$box %in% nodes$box[joins]
  chains <- split(nodes$label[chained], nodes$box[chained])
  nodes$label[as.integer(names(chains))] <- vapply(chains, chain_label, "")
  nodes
}

chain_label <- function(names) {
  count <- length(names)
  if (count > 4) names <- c(names[1:2], sprintf("(%d more)", count - 3), names[[count]])
  paste(names, collapse = " > ")
}

# Where each node starts: the widest child first.
flame_offsets <- function(nodes) {
  by_size <- order(nodes$parent, -nodes$width)
  before <- cumsum(nodes$width[by_size]) - nodes$width[by_size]
  offset <- numeric(nrow(nodes))
  offset[by_size] <- before - before[match(nodes$parent[by_size], nodes$parent[by_size])]
  for (level in split(seq_along(offset), nodes$depth)[-1]) {
    offset[level] <- offset[level] + offset[nodes$parent[level]]
  }
  offset
}
