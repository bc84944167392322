# The timeline: a lane for each thread.

timeline_columns_per_inch <- 80
# Rows' worth of room around a lane's stack: its title, the strip and gaps.
lane_extra_rows <- 3
# A stack is drawn across a pause this short, or other programs' turns on the CPU would shred it.
pause_max_seconds <- 0.1
pause_max_share <- 0.025

draw_timeline <- function(page, view, weight) {
  view <- function_view(view)
  timeline <- view$timeline
  if (weight == "wait") timeline <- take_rows(timeline, which(view$stacks$wait[timeline$stack] > 0))
  span <- span_seconds(view)
  if (nrow(timeline) == 0 || span == 0) {
    return(draw_nothing(page, weight_heading(view, weight), "The profile has no timeline of this."))
  }

  axis_in <- 0.25
  rows <- max(1, floor((page$top - page$bottom - axis_in) / flame_row_in[["min"]]) - 5)
  lanes <- split(seq_len(nrow(timeline)), view$stacks$thread[timeline$stack])
  busy <- vapply(lanes, function(i) sum(timeline$duration[i]), 0)
  kept <- rank(-busy, ties.method = "first") <= max(1, rows %/% lane_extra_rows)
  columns <- ceiling((page$right - page$left) * timeline_columns_per_inch)
  column_nodes <- function(pause) {
    lapply(lanes[kept], function(i) {
      view$stacks$node[column_stacks(take_rows(timeline, i), span, columns, pause)]
    })
  }
  ends <- column_nodes(if (weight == "cpu") min(pause_max_seconds, pause_max_share * span) else 0)

  tree <- labelled_tree(view, c(node_totals(view), list(
    parent = view$nodes$parent, fn = node_functions(view)
  )), "samples")
  boxes <- lane_boxes(tree, ends, column_nodes(0), rows - lane_extra_rows * length(ends))
  page <- draw_heading(
    page, paste(weight_heading(view, weight), "in", format_duration(span)),
    kind_legend(boxes$colour),
    if (!all(kept)) sprintf("The %d busiest of %d threads.", sum(kept), length(kept))
  )
  page$bottom <- min(page$bottom + axis_in, page$top - 0.01)
  draw_lanes(page, boxes, lane_titles(view, as.integer(names(ends))), columns, span)
}

lane_titles <- function(view, threads) {
  sums <- group_sums(view$stacks[c("cpu", "wait")], view$stacks$thread, nrow(view$threads))
  paste0(
    device_text(thread_titles(view), 60), ": ", format_duration(sums$cpu), " CPU",
    ifelse(sums$wait > 0, paste0(", ", format_duration(sums$wait), " waiting"), "")
  )[threads]
}

# The stack at the middle of each column, or NA where the thread was idle for over `pause`.
column_stacks <- function(rows, span, columns, pause) {
  rows <- in_turn(rows)
  middle <- (seq_len(columns) - 0.5) * span / columns
  row <- findInterval(middle, rows$time)
  row[row == 0] <- NA
  # A busy thread's samples do not quite touch, since the timer is not exact.
  end <- rows$time + rows$duration
  following <- c(rows$time[-1], Inf)
  end <- ifelse(following - end < pmax(pause, rows$duration / 2), following, end)
  rows$stack[replace(row, which(middle >= end[row]), NA)]
}

#' Lay out each lane's stacks
#' @param ends,strips For each lane, the node in each column: of the stack, and of the strip.
#' @param rows The rows for all lanes to share.
#' @return Boxes, with their `lane`, their `first` and `last` column, and their `row`: 0 for the
#'   strip of innermost functions.
#' @noRd
lane_boxes <- function(tree, ends, strips, rows) {
  paths <- lapply(ends, function(end) leaf_first_paths(tree$parent, end[!is.na(end)]))
  shown <- sort(unique(unlist(lapply(paths, `[[`, "node"))))
  nodes <- flame_rows(tree, shown, rows / length(ends))
  paths <- lapply(paths, function(path) replace(path, "node", list(match(path$node, shown))))
  granted <- share_rows(
    vapply(paths, function(path) max(nodes$row[path$node], 0), 0),
    vapply(ends, function(end) mean(!is.na(end)), 0), rows
  )

  bind_rows(Map(function(lane, end, path) {
    column <- which(!is.na(end))
    ran <- which(!is.na(strips[[lane]]))
    leaf <- strips[[lane]][ran]
    strip <- column_runs(row_ids(list(tree$label[leaf], tree$colour[leaf])), ran)
    drawn <- nodes$has_box[path$node] & nodes$row[path$node] <= granted[[lane]]
    node <- path$node[drawn]
    stack <- column_runs(node, column[path$owner[drawn]])
    list(
      lane = rep(lane, length(strip$at) + length(stack$at)),
      first = c(strip$first, stack$first), last = c(strip$last, stack$last),
      row = c(integer(length(strip$at)), nodes$row[node[stack$at]]),
      label = c(tree$label[leaf[strip$at]], nodes$label[node[stack$at]]),
      colour = c(tree$colour[leaf[strip$at]], nodes$colour[node[stack$at]])
    )
  }, seq_along(ends), ends, paths))
}

# Shares out `rows` by how `busy` each lane is, but gives none more than it `needs`.
share_rows <- function(needs, busy, rows) {
  granted <- numeric(length(needs))
  for (row in seq_len(max(0, min(rows, sum(needs))))) {
    lane <- which.max((granted < needs) * busy / (granted + 0.5))
    granted[[lane]] <- granted[[lane]] + 1
  }
  granted
}

# Runs of neighbouring columns with one `id`: the `first` and `last` column, and an index, `at`.
column_runs <- function(id, column) {
  sorted <- order(id, column)
  breaks <- diff(id[sorted]) != 0 | diff(column[sorted]) != 1
  at <- sorted[c(TRUE, breaks)[seq_along(sorted)]]
  list(at = at, first = column[at], last = column[sorted[c(breaks, TRUE)[seq_along(sorted)]]])
}

draw_lanes <- function(page, boxes, titles, columns, span) {
  lane_rows <- group_max(boxes$row, boxes$lane, length(titles)) + lane_extra_rows
  height <- min(flame_row_in[["max"]], (page$top - page$bottom) / sum(lane_rows))
  lane_top <- page$top - height * (cumsum(lane_rows) - lane_rows)
  width <- page$right - page$left
  draw_time_axis(page, page$top - height * sum(lane_rows), span)
  draw_text(page$left, lane_top - 0.65 * height, fit_text(titles, width, font = 2), font = 2)
  top <- lane_top[boxes$lane] - height * (boxes$row + ifelse(boxes$row == 0, 1.25, 1.55))
  draw_boxes(list(
    left = page$left + width * (boxes$first - 1) / columns,
    right = page$left + width * boxes$last / columns, bottom = top - height, top = top,
    colour = boxes$colour, label = boxes$label
  ), function(i) format_duration((boxes$last[i] - boxes$first[i] + 1) * span / columns))
}

draw_time_axis <- function(page, y, span) {
  times <- pretty(c(0, span), max(2, page$right - page$left))
  times <- times[times <= span]
  x <- page$left + (page$right - page$left) * times / span
  graphics::segments(page$left, y, page$right, y, faint_ink)
  graphics::segments(x, y, x, y - 0.05, faint_ink)
  labels <- paste(format(times, trim = TRUE, drop0trailing = TRUE), "s")
  half <- label_inches(labels) / 2
  draw_text(pmin(pmax(x, page$left + half), page$right - half), y - 0.14, labels, adj = 0.5)
}
