# The data frames that readers return, and how they print.

# Names matter more than a figure that the others imply, until they have this much room.
words_chars_enough <- 56L

# The columns that describe each of the functions `fn`.
function_columns <- function(view, fn) {
  take_rows(view$functions[c("name", "kind", "library", "file")], fn)
}

#' Turn sums into the columns that users get
#' @param rows Grouping columns, then the sums of group_totals(), then any others.
#' @param counted Whether `samples`, `alloc` and `peak` are a row's `"self"` or its `"total"`.
#' @param cpu The seconds that make 100%.
#' @noRd
new_result <- function(rows, view, class, counted = "self", cpu = sum(view$stacks$cpu)) {
  counts <- c("samples", if (view$info$memory) c("alloc", "peak"))
  at <- match(sum_columns, names(rows))
  rows <- as.list(rows)
  columns <- c(
    rows[seq_len(min(at) - 1)],
    list(
      self = rows$self_cpu, total = rows$total_cpu, wait = rows$total_wait,
      self_pct = 100 * share(rows$self_cpu, cpu), total_pct = 100 * share(rows$total_cpu, cpu)
    ),
    structure(rows[paste0(counted, "_", counts)], names = counts),
    rows[-seq_len(max(at))]
  )
  structure(list2DF(columns), class = c(class, "data.frame"))
}

# The sums of a result as text, under their headings. Users may have dropped any column.
figure_columns <- function(x) {
  times <- intersect(c("self", "total", "wait"), names(x))
  largest <- max(unlist(x[times]), 0, na.rm = TRUE)
  seconds <- function(value) format_seconds(value, largest)
  percent <- function(value) format_percent(value, 1L)
  formats <- list(
    self = seconds, self_pct = percent, total = seconds, total_pct = percent, wait = seconds,
    alloc = format_size, peak = format_size, entries = format_count, mean = format_duration
  )
  formats <- formats[names(formats) %in% names(x)]
  columns <- Map(function(format, value) {
    replace(format(value), value %in% c(0, NA), NA)
  }, formats, as.list(x)[names(formats)])
  names(columns)[endsWith(names(columns), "_pct")] <- "%"
  columns
}

#' Print the first `n` rows of `x`
#' @param describe,figures Functions that make the columns of words and of figures from those rows.
#' @param spare Columns to leave out, in turn, while the words have too little room.
#' @noRd
print_result <- function(x, n, describe, figures = figure_columns, spare = character()) {
  check_number(n, 1, Inf)
  if (nrow(x) == 0) {
    writeLines("No rows.")
    return(invisible(x))
  }
  shown <- take_rows(x, seq_len(min(n, nrow(x))))
  words <- describe(shown)
  room <- getOption("width") - min(table_chars(words), words_chars_enough)
  numbers <- figures(shown)
  for (i in seq_along(spare)) {
    if (table_chars(numbers) + 2 > room) numbers <- figures(shown[setdiff(names(x), spare[1:i])])
  }
  writeLines(table_lines(c(numbers, words), rep(c(TRUE, FALSE), lengths(list(numbers, words)))))
  if (nrow(x) > nrow(shown)) {
    more <- count_of(nrow(x) - nrow(shown), "more row")
    writeLines(wrap_lines(paste0("... and ", more, ". Use print(x, n = Inf) to see all.")))
  }
  invisible(x)
}

# A result that has been cut down or added to, if only by a row of NA, is the user's own data frame,
# and prints as one.
is_reshaped <- function(x, needed) {
  !all(needed %in% names(x)) || !all(names(x) %in% result_columns) ||
    anyNA(.subset(x, intersect(needed, c("self", "total", "before", "after", "depth"))), TRUE)
}

result_columns <- c(
  "name", "kind", "library", "file", "line", "self", "total", "wait", "self_pct", "total_pct",
  "samples", "alloc", "peak", "via", "text", "entries", "mean", "pid", "thread", "host", "status",
  "depth", "parent", "before", "after", "change", "significant", "noise", "total_before",
  "total_after"
)
