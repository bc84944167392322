# plot() of a profile: its arguments, and the page that every type of plot draws on.

label_points <- 7.5
label_chars_max <- 150L
page_margin_in <- 0.12
ink <- "#1A1A1A"
faint_ink <- "#666666"

#' Plot a profile
#'
#' Draws on any graphics device, and leaves [graphics::par()] as it was. A larger device shows more.
#' Colours tell the kind of code, with your own in yellow and orange.
#'
#' * `"flame"`: each box is a function, standing on its caller, as wide as its share of the whole.
#'   Left to right is by size, not by time. When the stacks are too deep for the page, a chain of
#'   calls that only hands its time on shares one box.
#' * `"graph"`: the functions that tell most, and the calls between them. A function shows its total
#'   share and its `self` share; an arrow, the share that went through that call. A dashed arrow
#'   passes through functions that are left out.
#' * `"timeline"`: for each thread, the stack as time went by, outermost call first, under a strip
#'   that shows the innermost. The strip has gaps where the thread did not run.
#'
#' A comparison is drawn as one flame graph of both profiles. A box is blue where the time fell and
#' red where it rose, and stays grey unless the change exceeds sampling noise, or 5% for memory.
#'
#' @param x A profile, or a comparison from [compare_profiles()].
#' @param type `"flame"`, `"graph"` or `"timeline"`.
#' @param weight `"cpu"` or `"wait"` time, or in a profile made with `memory = TRUE`, the bytes of
#'   `"alloc"` or `"peak"`. A timeline shows all time, or with `"wait"` only the waiting.
#' @inheritParams write_profile
#' @param main A title, in place of the total.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' plot(p)
#' plot(p, type = "graph")
#' plot(p, type = "timeline")
plot.nprof_profile <- function(x, type = "flame", weight = "cpu", frames = "user", own = NULL,
                               main = NULL, ...) {
  check_choice(type, c("flame", "graph", "timeline"))
  view <- profile_view(x, frames, own)
  check_weight(weight, view)
  if (type == "timeline") check_choice(weight, c("cpu", "wait"))
  draw <- switch(type,
    flame = draw_flame,
    graph = draw_graph,
    timeline = draw_timeline
  )
  with_page(main, function(page) draw(page, view, weight))
  invisible(x)
}

#' Start a plot whose coordinates are inches
#' @param draw A function of the page: its `left`, `right`, `bottom`, `top` and title, `main`.
#' @noRd
with_page <- function(main, draw) {
  if (!is.null(main)) check_string(main)
  # Not all of par(): restoring `mfg` and `fig` would stop plots from taking turns in a layout.
  old <- graphics::par(c("mar", "xlog", "ylog", "usr", "xaxp", "yaxp"))
  on.exit(graphics::par(old))
  graphics::par(mar = rep(0, 4))
  graphics::plot.new()
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush(), add = TRUE)
  size <- graphics::par("pin")
  graphics::par(usr = c(0, size[[1]], 0, size[[2]]))
  graphics::rect(0, 0, size[[1]], size[[2]], col = "white", border = NA)
  margin <- min(page_margin_in, size / 10)
  far <- size - margin
  draw(list(left = margin, right = far[[1]], bottom = margin, top = far[[2]], main = main))
}

points_cex <- function(points) points / (graphics::par("ps") * graphics::par("cex"))

label_inches <- function(text, points = label_points, font = 1) {
  graphics::strwidth(text, "inches", cex = points_cex(points), font = font)
}

draw_text <- function(x, y, text, points = label_points, adj = 0, col = ink, font = 1) {
  graphics::text(x, y, text, adj = c(adj, 0.5), cex = points_cex(points), col = col, font = font)
}

# Text that this device can draw. The PostScript family knows only 8-bit encodings.
device_text <- function(text, chars = label_chars_max) {
  text <- clip(printable(text), chars)
  if (names(grDevices::dev.cur()) %in% c("pdf", "postscript", "xfig", "pictex")) {
    text <- gsub("[^ -~\u00a1-\u00ff]", "?", text, perl = TRUE)
  }
  text
}

# In `lme4::merPredD::updateL`, the end tells most.
drop_scopes <- function(name, chars) {
  repeat {
    long <- nchar(name) > chars & grepl("^\\.*\\w+::\\w", name, perl = TRUE)
    if (!any(long)) {
      return(name)
    }
    name[long] <- sub("^\\.*\\w+::", "..", name[long], perl = TRUE)
  }
}

# Shortens each text to its `inches`, or to nothing if too little of it would be left.
fit_text <- function(text, inches, points = label_points, font = 1) {
  inches <- rep_len(inches, length(text))
  whole <- text <- drop_scopes(text, nchar(text) * inches / label_inches(text, points, font))
  chars <- nchar(text)
  long <- seq_along(text)
  while (length(long) > 0) {
    ratio <- inches[long] / label_inches(text[long], points, font)
    over <- ratio < 1 & nzchar(text[long])
    long <- long[over]
    chars[long] <- pmin(chars[long] - 1, floor(chars[long] * ratio[over]))
    start <- substr(whole[long], 1, chars[long])
    text[long] <- ifelse(chars[long] < 3 + 2 * startsWith(start, ".."), "", paste0(start, ".."))
  }
  text
}

#' Draw the title, the legend and a note
#' @param legend Colours, named by what they stand for.
#' @return The page that is left.
#' @noRd
draw_heading <- function(page, title, legend = NULL, note = NULL) {
  width <- page$right - page$left
  title <- fit_text(device_text(c(page$main, title)[[1]]), width, 11, 2)
  draw_text(page$left, page$top - 0.08, title, 11, font = 2)
  page$top <- page$top - 0.22
  if (length(legend) > 0) {
    steps <- label_inches(names(legend), 8) + 0.3
    scale <- min(1, width / sum(steps))
    x <- page$left + scale * (cumsum(steps) - steps)
    y <- page$top - 0.07
    side <- 0.11 * scale
    graphics::rect(x, y - side / 2, x + side, y + side / 2, col = legend, border = NA)
    draw_text(x + 1.4 * side, y, names(legend), 8 * scale)
    page$top <- page$top - 0.24
  }
  if (!is.null(note)) {
    draw_text(page$left, page$bottom + 0.04, fit_text(note, width), col = faint_ink)
    page$bottom <- page$bottom + 0.18
  }
  page$top <- max(page$top, page$bottom + 0.01)
  page
}

draw_nothing <- function(page, title, reason = "Nothing was recorded.") {
  page <- draw_heading(page, title)
  x <- (page$left + page$right) / 2
  draw_text(x, (page$bottom + page$top) / 2, reason, 10, adj = 0.5, col = faint_ink)
}

kind_legend <- function(colours) {
  shown <- kind_colours$light %in% colours
  stats::setNames(kind_colours$light[shown], kind_colours$label[shown])
}

function_colours <- function(view) {
  kind_colours$light[kind_rows(view$functions$kind, own_functions(view))]
}

#' Draw boxes with labels
#' @param boxes `left`, `right`, `bottom`, `top`, `colour` and `label`.
#' @param detail A function that gives the figures of some boxes, to add where there is room.
#' @noRd
draw_boxes <- function(boxes, detail) {
  # A gap rather than a border, which would cover a thin box.
  width <- boxes$right - boxes$left
  height <- boxes$top - boxes$bottom
  graphics::rect(
    boxes$left, boxes$bottom + 0.04 * height, boxes$right - pmin(0.008, width / 8),
    boxes$top - 0.04 * height,
    col = boxes$colour, border = NA
  )
  points <- min(label_points, 72 * 0.8 * height)
  room <- width - 0.045
  wide <- which(room > 0.08 & points >= 4)
  if (length(wide) == 0) {
    return()
  }
  label <- device_text(boxes$label[wide])
  detailed <- paste0(label, "  ", detail(wide))
  label <- ifelse(label_inches(detailed, points) <= room[wide], detailed, label)
  label <- fit_text(label, room[wide], points)
  draw_text(boxes$left[wide] + 0.025, (boxes$bottom + height / 2)[wide], label, points)
}
