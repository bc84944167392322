# What the page is told of a profile or a comparison. inst/viewer/data.js describes the result.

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
  elapsed <- max(0, whole$info$elapsed, timeline$time + timeline$duration, na.rm = TRUE)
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
      duration = microseconds(timeline$duration), elapsed = microseconds(elapsed)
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
  vias <- unique(charges$via)
  list(
    label = own_places(charges$rows), frame = match(id[rows], id[-rows]) * charges$is_own,
    vias = vias, row = charges$row - 1L, via = match(charges$via, vias) - 1L
  )
}

# Each node of the comparison's tree stands as a stack, and each function as a frame.
comparison_data <- function(comparison, own) {
  profiles <- attributes(comparison)[c("before", "after")]
  if (any(lengths(profiles) == 0)) {
    abort_argument("p", "a whole result of compare_profiles(), with its profiles", comparison)
  }
  views <- c(user = "user", all = "all")
  trees <- lapply(views, comparison_tree, comparison = comparison, own = own)
  tables <- lapply(views, compare_profiles, before = profiles$before, after = profiles$after, own = own)
  keys <- function(rows) function_keys(list(functions = rows))
  functions <- bind_rows(lapply(trees, `[`, c("name", "kind", "library", "own")))
  functions <- merge_rows(functions, c("name", "kind", "library"))$rows
  fn <- function(rows) match(keys(rows), keys(functions))

  data <- page_data(new_profile(), NULL)
  data$text <- comparison_text(profiles, own)
  data$functions <- page_functions(new_table(profile_tables$functions, functions), functions$own, NA)
  data$frames <- lapply(list(fn = 1L, file = 0L, line = 0L), `*`, seq_len(nrow(functions)) - 1L)
  data$threads <- list(pid = 0L, label = "")
  data$views <- lapply(trees, function(tree) {
    sides <- list(before = tree$self_before, after = tree$self_after)
    amounts <- lapply(c(list(both = sides$before + sides$after), sides), nanoseconds)
    nodes <- list(parent = tree$parent, frame = fn(tree))
    page_view(nodes, seq_len(nrow(tree)), amounts)
  })
  data$changes <- Map(function(rows, tree) {
    roots <- take_rows(tree, which(tree$parent == 0L))
    noise <- c(
      -stats::qnorm(false_alarm_rate / 2 / max(sum(tree$before + tree$after > 0), 1)),
      sum(roots$before, roots$after) / max(sum(roots$samples_before, roots$samples_after), 1),
      run_to_run_share
    )
    c(lapply(rows[c("before", "after")], nanoseconds), list(
      fn = fn(rows) - 1L, significant = rows$significant, noise = scaled(noise, 1e9)
    ))
  }, tables, trees)
  data
}

comparison_text <- function(profiles, own) {
  notes <- Map(function(p, side) {
    whole <- profile_view(p, "all", own)
    paste0(side, page_notes(fold_plumbing(whole), whole, own_charges(whole)), recycle0 = TRUE)
  }, profiles, c("Before: ", "After: "))
  changes <- c(
    change_text("CPU time", vapply(profiles, function(p) sum(p$stacks$cpu), 0)),
    change_text("elapsed", vapply(profiles, function(p) p$info$elapsed, 0))
  )
  list(headline = gsub("->", "\u2192", toString(changes)), notes = as.character(unlist(notes)))
}
