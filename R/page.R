# The interactive page as one HTML file: inst/viewer, with the data inside.

#' The page for a profile or a comparison
#' @return Lines of UTF-8 text.
#' @noRd
page_html <- function(p, frames = "user", own = NULL) {
  check_frames(frames)
  data <- if (inherits(p, "nprof_comparison")) comparison_data(p, own) else page_data(p, own)
  data$text$view <- frames
  data$kinds <- kind_colours[c("label", "light", "dark")]
  data$change <- change_colours
  parts <- list(
    "{{style}}" = viewer_lines(c("base.css", "page.css", "panes.css", "grid.css")),
    "{{profile}}" = page_json(data),
    "{{script}}" = viewer_script()
  )
  fill <- function(line) if (line %in% names(parts)) parts[[line]] else line
  unlist(lapply(viewer_lines("page.html"), fill))
}

viewer_lines <- function(files) {
  paths <- file.path(system.file("viewer", package = "nprof"), files)
  unlist(lapply(paths, readLines, encoding = "UTF-8"))
}

# The modules become one by dropping their imports. So no two may declare the same name, each import
# takes one line, and only main.js may use another module as it loads.
viewer_script <- function() {
  modules <- list.files(system.file("viewer", package = "nprof"), "[.]js$")
  lines <- viewer_lines(c(setdiff(modules, "main.js"), "main.js"))
  lines[!startsWith(lines, "import ")]
}

# Numbers that the page holds to the nearest `1 / scale`. Others are whole.
scaled <- function(x, scale) structure(x, scale = scale)

#' Nested named lists of text and of numbers, as lines of JSON that are safe in a script element
#' @noRd
page_json <- function(x) {
  if (is.list(x)) {
    keys <- paste0(c("{", rep(",", length(x) - 1)), json_strings(names(x)), ":")
    c(unlist(Map(c, keys, lapply(x, page_json)), use.names = FALSE), "}")
  } else if (is.character(x)) {
    strings <- paste(json_strings(replace(x, is.na(x), "")), collapse = ",")
    c("[", gsub("<", "\\u003c", strings, fixed = TRUE), "]")
  } else {
    scale <- c(attr(x, "scale"), 1)[[1]]
    sprintf(
      "{\"type\":\"%s\",\"count\":%d,\"scale\":%g,\"packed\":\"%s\"}",
      typeof(x), length(x), scale, .Call(C_page_pack, as.double(x), scale)
    )
  }
}
