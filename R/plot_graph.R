# Draws the call graph.

graph_nodes_per_inch <- 3.5
graph_nodes_max <- 60L
graph_name_chars <- 30L
# Sizes at a scale of 1. The picture is scaled to the page, and loses nodes rather than go below
# the smallest scale.
graph_points <- c(name = 9, share = 8)
graph_node_in <- 0.34
graph_layer_in <- 0.33
graph_scale <- c(min = 0.75, max = 1.3)

draw_graph <- function(page, view, weight) {
  title <- weight_heading(view, weight)
  width <- page$right - page$left
  # Less the heading and the note.
  height <- max(0.1, page$top - page$bottom - 0.64)
  wanted <- min(graph_nodes_max, ceiling(graph_nodes_per_inch * sqrt(width * height)))
  ranked <- rank_graph(view, weight, wanted)
  count <- nrow(ranked$functions)
  if (count == 0) {
    return(draw_nothing(page, title))
  }
  repeat {
    graph <- measure_graph(select_graph(ranked, weight, count))
    scale <- min(width / graph$width, height / graph$height, graph_scale[["max"]])
    if (scale >= graph_scale[["min"]] || count == 1) break
    count <- count - 1L - count %/% 12L
  }
  note <- sprintf(
    "%d of %d functions.%s", count, length(unique(node_functions(view))),
    if (any(graph$edges$indirect)) " Dashed arrows pass through functions left out." else ""
  )
  page <- draw_heading(page, title, kind_legend(graph$nodes$colour), note)
  draw_laid_out_graph(page, graph, scale)
}

measure_graph <- function(graph) {
  nodes <- graph$nodes
  nodes$name <- clip(drop_scopes(device_text(nodes$name), graph_name_chars), graph_name_chars)
  nodes$detail <- node_share_text(nodes)
  nodes$font <- 1 + (nodes$self >= 0.05)
  name_in <- ifelse(
    nodes$font == 2, label_inches(nodes$name, graph_points[["name"]], 2),
    label_inches(nodes$name, graph_points[["name"]])
  )
  # Bitmap fonts come in whole sizes, so scaled text may run a little wide.
  nodes$width <- 0.12 + 1.06 * pmax(name_in, label_inches(nodes$detail, graph_points[["share"]]))
  edges <- graph$edges
  edges$label <- percent_text(edges$share)
  edges$label_width <- 0.04 + label_inches(edges$label, graph_points[["share"]])
  layout <- layer_graph(nodes, edges)
  list(
    nodes = nodes, edges = edges, layout = layout, width = max(rowsum(layout$room, layout$layer)),
    height = graph_node_in + graph_layer_in * (max(layout$layer) - 1)
  )
}

draw_laid_out_graph <- function(page, graph, scale) {
  layout <- graph$layout
  nodes <- graph$nodes
  node <- seq_len(nrow(nodes))
  # Spare room goes between the nodes.
  width <- page$right - page$left
  x_scale <- min(sqrt(scale * width / graph$width), 1.3 * scale)
  x <- page$left + x_scale * arrange_graph(layout, width / x_scale)
  node_in <- scale * graph_node_in
  layer_in <- (page$top - page$bottom - node_in) / max(layout$layer - 1, 1)
  layer_in <- min(layer_in, 1.4 * scale * graph_layer_in)
  y <- (page$top + page$bottom) / 2 + layer_in * ((max(layout$layer) + 1) / 2 - layout$layer)
  half_width <- scale * layout$width / 2

  draw_edges(graph, x, y, half_width, node_in / 2, scale)
  graphics::rect(
    x[node] - half_width[node], y[node] - node_in / 2, x[node] + half_width[node],
    y[node] + node_in / 2,
    col = nodes$colour, border = ifelse(nodes$font == 2, ink, "#8C8C8C"),
    lwd = scale * (0.6 + 4 * nodes$self)
  )
  points <- scale * graph_points
  draw_text(x[node], y[node] + 0.2 * node_in, nodes$name, points[["name"]], 0.5, font = nodes$font)
  draw_text(x[node], y[node] - 0.24 * node_in, nodes$detail, points[["share"]], 0.5)
}

# Where edges meet a node's side: spread along it, in the order of where they go.
edge_ports <- function(node, towards, x, half_width) {
  evenly <- function(v) (2 * rank(v, ties.method = "first") - 1) / length(v) - 1
  reach <- 0.8 * half_width[node]
  nearest <- pmin(pmax(x[towards] - x[node], -reach), reach)
  x[node] + (reach * stats::ave(x[towards], node, FUN = evenly) + nearest) / 2
}

draw_edges <- function(graph, x, y, half_width, half_height, scale) {
  edges <- graph$edges
  routes <- graph$layout$routes
  if (length(routes) == 0) {
    return()
  }
  point <- function(pick) vapply(routes, pick, 0L)
  label_at <- point(function(route) route[[2]])
  top <- edge_ports(point(function(route) route[[1]]), label_at, x, half_width)
  bottom <- edge_ports(
    point(function(route) rev(route)[[1]]), point(function(route) rev(route)[[2]]), x, half_width
  )
  for (i in rev(seq_along(routes))) {
    route <- routes[[i]]
    inner <- route[-c(1, length(route))]
    # Straight past the nodes of a layer, and bending only between layers.
    reach <- half_height * (graph$layout$layer[inner] %% 2)
    path <- list(
      x = c(top[[i]], rep(x[inner], each = 2), bottom[[i]]),
      y = c(
        y[route[[1]]] - half_height, rbind(y[inner] + reach, y[inner] - reach),
        y[rev(route)[[1]]] + half_height
      )
    )
    if (graph$layout$upward[[i]]) path <- lapply(path, rev)
    draw_arrow(path, edges$share[[i]], edges$indirect[[i]], scale)
  }
  rise <- 0.055 * scale
  graphics::rect(
    x[label_at] - half_width[label_at], y[label_at] - rise, x[label_at] + half_width[label_at],
    y[label_at] + rise,
    col = "white", border = NA
  )
  draw_text(x[label_at], y[label_at], edges$label, scale * graph_points[["share"]], 0.5)
}

draw_arrow <- function(path, share, dashed, scale) {
  moves <- c(TRUE, diff(path$y) != 0)
  rows <- seq(path$y[[1]], rev(path$y)[[1]], length.out = 10 * sum(moves))
  x <- stats::splinefun(path$y[moves], path$x[moves], method = "monoH.FC")(rows)
  tip <- complex(real = rev(x)[[1]], imaginary = rev(rows)[[1]])
  away <- complex(real = x, imaginary = rows) - tip
  head_in <- scale * (0.06 + 0.03 * share)
  shaft <- Mod(away) >= min(0.8 * head_in, max(Mod(away)))
  head <- tip + head_in * c(0, exp(1i * (Arg(rev(away[shaft])[[1]]) + c(-0.45, 0.45))))
  colour <- grDevices::gray(0.6 - 0.4 * sqrt(share))
  graphics::lines(
    x[shaft], rows[shaft],
    col = colour, lwd = scale * (0.8 + 3 * share), lty = if (dashed) "32" else 1, lend = "butt"
  )
  graphics::polygon(Re(head), Im(head), col = colour, border = NA)
}
