# Lays out a directed graph in layers, after Sugiyama, Tagawa and Toda. Knows nothing of devices.
#
# Nodes take the odd layers. An edge has a waypoint in every layer that it crosses, and its first
# waypoint is as wide as its label. Nothing in a layer overlaps, so no label or node does.

layout_sweeps <- 8L
layout_gap <- c(node = 0.12, waypoint = 0.05)

#' Put nodes and waypoints in layers, which settles the least room that the graph needs
#' @param nodes `width`, and `depth`, which says which way up a cycle goes.
#' @param edges `from`, `to`, `share` and `label_width`.
#' @return The `layer`, `width` and `room` of each point, nodes first. For each edge, its `routes`
#'   of points from top to bottom, and whether it runs `upward`. The `links` along all routes.
#' @noRd
layer_graph <- function(nodes, edges) {
  count <- length(nodes$width)
  rank <- rank(nodes$depth, ties.method = "first")
  upward <- upward_edges(edges, rank)
  upper <- ifelse(upward, edges$to, edges$from)
  lower <- ifelse(upward, edges$from, edges$to)
  layer <- 2L * node_layers(upper, lower, count) - 1L

  crossed <- layer[lower] - layer[upper] - 1L
  edge <- rep(seq_along(upper), crossed)
  step <- sequence(crossed)
  waypoints <- split_rows(count + seq_along(edge), edge, length(upper))
  routes <- unname(Map(c, upper, waypoints, lower))
  layer <- c(layer, layer[upper][edge] + step)
  width <- c(nodes$width, edges$label_width[edge] * (step == 1))
  links <- list(
    upper = as.integer(unlist(lapply(routes, utils::head, -1))),
    lower = as.integer(unlist(lapply(routes, `[`, -1))),
    weight = rep(0.15 + edges$share, crossed + 1L)
  )
  room <- width + unname(layout_gap)[1 + (seq_along(layer) > count)]
  list(layer = layer, width = width, room = room, routes = routes, upward = upward, links = links)
}

# The centre of each point of a layer_graph(), from 0 to `width`.
arrange_graph <- function(layout, width) {
  place_layers(order_layers(layout$layer, layout$links), layout$links, layout$room, width)
}

# Breaks cycles by turning edges over. Calls from shallow to deep are settled first.
upward_edges <- function(edges, rank) {
  reaches <- diag(length(rank)) > 0
  upward <- logical(length(edges$from))
  for (i in order(rank[edges$from] > rank[edges$to], -edges$share)) {
    ends <- c(edges$from[[i]], edges$to[[i]])
    upward[[i]] <- reaches[ends[[2]], ends[[1]]]
    if (upward[[i]]) ends <- rev(ends)
    reaches[reaches[, ends[[1]]], reaches[ends[[2]], ]] <- TRUE
  }
  upward
}

# Each node goes just beneath its lowest caller.
node_layers <- function(upper, lower, count) {
  layer <- rep(1L, count)
  repeat {
    lowered <- as.integer(group_max(layer[upper], lower, count)) + 1L
    if (identical(lowered, layer)) {
      return(layer)
    }
    layer <- lowered
  }
}

# The weighted mean `x` of the points that each of `points` is linked to, or its own if none.
neighbour_means <- function(points, x, from, to, weight) {
  sums <- group_sums(list(weight * x[to], weight), match(from, points, 0L), length(points))
  ifelse(sums[[2]] > 0, sums[[1]] / sums[[2]], x[points])
}

# The points of each layer, from left to right: the best of some sweeps by barycentres.
order_layers <- function(layer, links) {
  layers <- unname(split(seq_along(layer), layer))
  position <- numeric(length(layer))
  position[unlist(layers)] <- sequence(lengths(layers))
  fewest <- Inf
  same_layer <- outer(layer[links$upper], layer[links$upper], "==")
  for (sweep in seq_len(layout_sweeps)) {
    down <- sweep %% 2 == 1
    ends <- if (down) links[c("lower", "upper")] else links[c("upper", "lower")]
    for (points in if (down) layers else rev(layers)) {
      means <- neighbour_means(points, position, ends[[1]], ends[[2]], rep(1, length(ends[[1]])))
      position[points[order(means, position[points])]] <- seq_along(points)
    }
    precedes <- function(points) outer(position[points], position[points], "<")
    crossings <- sum(same_layer & precedes(links$upper) & t(precedes(links$lower)))
    if (crossings < fewest) {
      fewest <- crossings
      best <- position
    }
  }
  lapply(layers, function(points) points[order(best[points])])
}

# Pulls each point towards its neighbours. Isotonic regression gives the nearest positions that keep
# a layer in order and apart.
place_layers <- function(layers, links, room, width) {
  packed <- x <- numeric(length(room))
  for (points in layers) packed[points] <- cumsum(room[points]) - room[points] / 2
  slack <- pmax(0, width - vapply(layers, function(points) sum(room[points]), 0))
  for (i in seq_along(layers)) x[layers[[i]]] <- packed[layers[[i]]] + slack[[i]] / 2
  from <- c(links$upper, links$lower)
  to <- c(links$lower, links$upper)
  for (i in rep(c(seq_along(layers), rev(seq_along(layers))), layout_sweeps)) {
    points <- layers[[i]]
    wanted <- neighbour_means(points, x, from, to, rep(links$weight, 2))
    shift <- stats::isoreg(wanted - packed[points])$yf
    x[points] <- packed[points] + pmin(pmax(shift, 0), slack[[i]])
  }
  x + (width - max(x + room / 2) - min(x - room / 2)) / 2
}
