# Makes a profile of the tables that the Rprof and folded parsers return.

marker_pattern <- "^<(GC|copy|wait|truncated|unsampled|\\w+ spin)>$"

parsed_profile <- function(parsed, format, interval, encoding) {
  is_rprof <- format == "Rprof"
  as_utf8 <- function(text) iconv(text, encoding, "UTF-8", sub = "byte")
  names <- as_utf8(parsed$names)
  if (is_rprof) names <- gsub(no_break_space, " ", names, fixed = TRUE)
  names <- unescape_text(names)
  names[!nzchar(names)] <- "<Anonymous>"
  functions <- list(name = unique(names))
  functions$kind <- rep(if (is_rprof) "R" else "native", length(functions$name))
  functions$kind[grepl(marker_pattern, functions$name, perl = TRUE)] <- "marker"

  files <- unescape_text(as_utf8(parsed$files))
  files[!nzchar(files)] <- "<console>"
  has_line <- parsed$frame_file > 0 & parsed$frame_line > 0
  frames <- list(
    fn = match(names, functions$name)[parsed$frame_name],
    file = files[replace(parsed$frame_file, !has_line, NA)],
    line = replace(parsed$frame_line, !has_line, NA)
  )
  frames$own <- has_line & owns_line(parsed, frames)
  helpers <- strsplit(parsed$plumbing, " ", fixed = TRUE)[[1]]
  frames$plumbing <- (functions$name %in% helpers)[frames$fn] & !frames$own

  seconds <- if (is_rprof) parsed$seconds else parsed$samples * interval
  waits <- functions$name[frames$fn[parsed$frame[parsed$node]]] == "<wait>"
  durations <- parsed$timeline_seconds
  new_profile(list(
    info = list(interval = if (is_rprof) parsed$interval else interval, memory = parsed$has_memory),
    functions = functions,
    frames = frames,
    nodes = parsed[c("parent", "frame")],
    threads = list(name = "main"),
    stacks = list(
      node = parsed$node, samples = parsed$samples,
      cpu = seconds * !waits, wait = seconds * waits, alloc = parsed$alloc
    ),
    timeline = list(
      stack = parsed$timeline_stack, time = pmax(0, cumsum(durations) - durations),
      duration = durations
    ),
    notes = parsed_notes(parsed, is_rprof, interval)
  ))
}

# Rprof records a promise's line against the function that forces it, such as paste(). The function
# that the line belongs to is the first on the stack to have it.
owns_line <- function(parsed, frames) {
  place <- row_ids(frames[c("file", "line")])
  first <- .Call(C_outermost_nodes, parsed$parent, place[parsed$frame], length(place))
  tabulate(parsed$frame[first], length(place)) > 0
}

parsed_notes <- function(parsed, is_rprof, interval) {
  notes <- c(
    character(),
    file = if (parsed$was_cut) "The file's last line was cut short.",
    memory = if (parsed$has_memory) {
      "Rprof sees only the growth of R's heap between samples, and no peak."
    },
    interval = if (!is_rprof) {
      paste0(
        "Folded stacks record no interval: each count was taken as ", interval * 1000,
        " ms. Set `interval` in read_profile() if it was another."
      )
    }
  )
  list(topic = as.character(names(notes)), text = unname(notes))
}
