# The formats with a line for each stack: Rprof, folded and speedscope.

# Past this, an Rprof file gets fewer, longer samples.
rprof_samples_max <- 1e7
folded_counts_per_second <- 1000

rprof_lines <- function(view, weight) {
  stacks <- weighted_stacks(view, weight)
  interval_us <- rprof_interval_us(stacks[[weight]], stacks$samples, view$info$interval)
  counts <- whole_counts(stacks[[weight]] * 1e6 / interval_us)

  file <- replace(view$frames$file, !(view$frames$line > 0) %in% TRUE, NA)
  files <- unique(file[!is.na(file)])
  position <- ifelse(is.na(file), "", paste0(match(file, files), "#", view$frames$line, " "))
  # profvis takes a backslash before the closing quote as an escape.
  names <- escape_text(view$functions$name, paste0("[\"\\\\", no_break_space, "]"))
  names <- gsub(" ", no_break_space, names, fixed = TRUE)
  labels <- sprintf("%s\"%s\" ", position, names[view$frames$fn])
  samples <- join_paths(view, stacks$node[counts > 0], labels, "", leaf_first = TRUE)
  c(
    paste0(if (length(files) > 0) "line profiling: ", "sample.interval=", whole_text(interval_us)),
    sprintf("#File %d: %s", seq_along(files), escape_text(files, " $")),
    rep(samples, counts[counts > 0])
  )
}

# The rate achieved, which gives about as many lines as there were samples.
rprof_interval_us <- function(seconds, samples, requested) {
  interval <- if (sum(samples) > 0) sum(seconds) / sum(samples) else requested
  if (is.na(interval)) interval <- 1 / folded_counts_per_second
  max(1, round(1e6 * max(interval, sum(seconds) / rprof_samples_max)))
}

folded_lines <- function(view, weight) {
  view <- function_view(view)
  stacks <- weighted_stacks(view, weight)
  counts <- whole_counts(stacks[[weight]] * if (is_bytes(weight)) 1 else folded_counts_per_second)
  names <- escape_text(view$functions$name, ";|^[ #]| $")
  paths <- join_paths(view, stacks$node[counts > 0], names[view$frames$fn], ";")
  if (length(paths) > 0) paste(paths, whole_text(counts[counts > 0])) else "# no samples"
}

speedscope_lines <- function(view, weight) {
  view <- function_view(view)
  fns <- view$functions
  frames <- paste0(
    sprintf("{\"name\":%s", json_strings(fns$name)),
    ifelse(is.na(fns$file), "", paste0(",\"file\":", json_strings(fns$file))),
    ifelse(is.na(fns$line), "", paste0(",\"line\":", fns$line)), "}",
    recycle0 = TRUE
  )
  stacks <- weighted_stacks(view, weight, c("node", "thread"))
  paths <- join_paths(view, stacks$node, sprintf("%d", view$frames$fn - 1L), ",")
  rows <- split(seq_along(paths), stacks$thread)
  profiles <- Map(function(title, rows) {
    speedscope_profile(title, paths[rows], stacks[[weight]][rows], weight)
  }, thread_titles(view)[as.integer(names(rows))], rows)
  if (length(profiles) == 0) profiles <- speedscope_profile("no samples", NULL, numeric(), weight)
  c(
    "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\"exporter\":\"nprof\",",
    sprintf("\"name\":\"%s\",", weight_titles[[weight]]),
    sprintf("\"shared\":{\"frames\":[\n%s\n]},", paste(frames, collapse = ",\n")),
    "\"profiles\":[", paste(profiles, collapse = ",\n"), "]}"
  )
}

speedscope_profile <- function(title, paths, weights, weight) {
  paste0(
    "{\"type\":\"sampled\",\"name\":", json_strings(title),
    ",\"unit\":\"", if (is_bytes(weight)) "bytes" else "seconds",
    "\",\"startValue\":0,\"endValue\":", sprintf("%.15g", sum(weights)),
    ",\n\"weights\":[", paste(sprintf("%.15g", weights), collapse = ","),
    "],\n\"samples\":[", if (length(paths) > 0) "[", paste(paths, collapse = "],\n["),
    if (length(paths) > 0) "]", "]}"
  )
}

#' The stacks that have some `weight`, in the depth-first order of the tree
#' @param by The columns of `stacks` that keep stacks apart.
#' @noRd
weighted_stacks <- function(view, weight, by = "node") {
  stacks <- take_rows(view$stacks, which(view$stacks[[weight]] > 0))
  stacks <- merge_rows(stacks, by, measures)$rows
  position <- .Call(C_tree_preorder, view$nodes$parent, order(node_functions(view)))
  take_rows(stacks, order(position[stacks$node]))
}

# The path to each of `nodes` as text, given a label for each row of `view$frames`.
join_paths <- function(view, nodes, labels, separator, leaf_first = FALSE) {
  .Call(C_join_paths, view$nodes$parent, nodes, view$nodes$frame, labels, separator, leaf_first)
}
