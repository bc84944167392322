# What the page is told of a profile. inst/viewer/data.js describes the result.

nanoseconds <- function(seconds) scaled(seconds, 1e9)
microseconds <- function(seconds) scaled(seconds, 1e6)

page_data <- function(p, own) {
  whole <- profile_view(p, "all", own)
  stacks <- whole$stacks
  # Both views share the unfolded stacks. A timeline of every stack tells where folding puts each.
  view <- whole
  view$timeline <- new_table(profile_tables$timeline, list(stack = seq_len(nrow(stacks))))
  view <- fold_plumbing(view)
  charges <- own_charges(whole)

  amounts <- lapply(stacks[c("cpu", "wait")], nanoseconds)
  if (whole$info$memory) amounts <- c(amounts, stacks[c("alloc", "peak")])
  profile_part <- function(part, ends) {
    page_view(part$nodes, ends, amounts, stacks$thread, line_nodes(part)[ends])
  }
  frame_file <- frame_files(view)
  files <- unique(c(NA, view$functions$file, frame_file))
  text <- view$sources$text[match(files, view$sources$file)]
  timeline <- whole$timeline
  list(
    text = list(headline = headline(view), notes = page_notes(view, whole, charges)),
    functions = page_functions(view$functions, own_functions(view), files),
    frames = list(
      fn = view$frames$fn - 1L, file = match(frame_file, files) - 1L, line = view$frames$line
    ),
    files = list(path = files, text = text),
    threads = list(pid = whole$threads$pid, label = thread_titles(whole)),
    timeline = list(
      stack = timeline$stack - 1L, time = microseconds(timeline$time),
      duration = microseconds(timeline$duration), elapsed = microseconds(span_seconds(whole))
    ),
    own = page_own(whole, charges),
    views = list(
      user = profile_part(view, view$stacks$node[view$timeline$stack]),
      all = profile_part(whole, stacks$node)
    )
  )
}

# The page has room for the notes that print() cuts short.
page_notes <- function(view, whole, charges) {
  notes <- unique(view$notes$text)
  view$notes <- take_rows(view$notes, 0)
  c(advice(view, by_function(view), whole, charges), notes)
}

page_functions <- function(functions, own, files) {
  c(functions[c("name", "symbol", "library", "line")], list(
    file = match(functions$file, files) - 1L, kind = kind_rows(functions$kind, own) - 1L
  ))
}

page_view <- function(nodes, ends, amounts, thread = rep(1L, length(ends)), line_ends = ends) {
  list(
    nodes = list(up = seq_along(nodes$parent) - nodes$parent, frame = nodes$frame - 1L),
    stacks = list(node = ends - 1L, thread = thread - 1L, frame = nodes$frame[line_ends] - 1L),
    amounts = amounts
  )
}

page_own <- function(whole, charges) {
  keys <- line_keys(whole)
  id <- row_ids(bind_rows(list(charges$rows[names(keys)], keys)))
  rows <- seq_len(nrow(charges$rows))
  vias <- unique(c("<copy>", charges$via))
  list(
    label = own_places(charges$rows), frame = match(id[rows], id[-rows]) * charges$is_own,
    vias = vias, row = charges$row - 1L, via = match(charges$via, vias) - 1L,
    copies = passes_through(whole, is_marker(whole, "<copy>"))
  )
}
