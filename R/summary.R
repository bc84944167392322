# summary(): time by function, line, library, kind, region, thread or process.

#' Summarise a profile
#'
#' Where the time went, as a data frame with the largest `self` first. `summary(p)` works too, as a
#' method of [base::summary()]; `library(nprof)` does not mask that function.
#'
#' @param p,object A profile. By default, the last one recorded.
#' @param by What each row stands for.
#' * `"function"`: functions that share a name but not a library or file stay apart.
#' * `"own"`: a line of your own code, with all the time of other people's code that it calls. An R
#'   function without source references that your native code calls counts towards the native line.
#'   Spinning threads, and stacks with none of your code, have rows of their own.
#' * `"line"`: a line of any code. R's primitives count towards the line that calls them. Other
#'   functions without lines, and markers such as `<GC>`, have a row each.
#' * `"library"` or `"kind"`: see [as.data.frame()][as.data.frame.nprof_profile].
#' * `"region"`: a named region. `self` goes to the innermost.
#' * `"thread"` or `"process"`.
#' @param frames `"user"` folds plumbing into its nearest visible caller: R's evaluator, the insides
#'   of `tryCatch()` and its like, generated glue, and code inlined from other people's headers.
#'   `"all"` hides nothing. Totals are the same in both.
#' @param own What counts as your own code: package names, or paths of files or directories. By
#'   default it is what you can edit: your scripts and the package that you are developing.
#' @param ... For the method, `by`, `frames` and `own`.
#' @return A data frame. The grouping columns come first, then:
#' * `self`: CPU seconds in the row itself. This column sums to the profile's CPU time.
#' * `total`: CPU seconds in it and all that it calls. Recursion counts once.
#' * `wait`: seconds that it and all that it calls spent waiting.
#' * `self_pct`, `total_pct`: percentages of the profile's CPU time.
#' * `samples`: samples in the row itself, running or waiting.
#' * `alloc`, `peak`: if memory was recorded, the bytes that the row itself allocated, and that it
#'   held when the total was highest.
#'
#' `by = "own"` adds `via`, what the line mostly spent its time in (`NA` for the line itself), and
#' its source `text`. `by = "region"` adds the exact number of `entries`, and the `mean` seconds of
#' CPU and waiting for each.
#'
#' Printing shows the first 20 rows; `print(x, n = Inf)` shows all.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' summary(p)
#' summary(p, by = "own")
#' summary(p, by = "library", frames = "all")
summary <- function(p = last_profile(), by = "function", frames = "user", own = NULL) {
  groupings <- list(
    "function" = by_function, own = by_own, line = by_line, library = by_library, kind = by_kind,
    region = by_region, thread = by_thread, process = by_process
  )
  check_choice(by, names(groupings))
  check_frames(frames)
  # `via` may name a frame that folding would hide.
  view <- profile_view(p, if (by == "own") "all" else frames, own)
  rows <- groupings[[by]](view)
  rank <- order(rows$self_cpu, rows$total_cpu, rows$total_wait, decreasing = TRUE)
  new_result(take_rows(rows, rank), view, "nprof_summary")
}

#' @rdname summary
#' @method summary nprof_profile
#' @rawNamespace S3method(base::summary,nprof_profile)
summary.nprof_profile <- function(object, ...) summary(object, ...)

by_function <- function(view) {
  totals <- function_totals(view)
  list2DF(c(function_columns(view, totals$fn), totals[sum_columns]))
}

#' Sums by a grouping of frames, for the groups that are on a stack
#' @param keys Columns with a value for each frame.
#' @param counted Which nodes count.
#' @param charged The node that takes each stack as self, or 0.
#' @return The `keys` and the sums, with each stack's row as the attribute `charged`.
#' @noRd
by_frame_keys <- function(view, keys, counted = TRUE, charged = view$stacks$node) {
  id <- row_ids(keys)
  group <- id[view$nodes$frame] * counted
  used <- tabulate(group, max(id, 0L)) > 0
  group <- value_at(cumsum(used), group, 0L)
  charged <- value_at(group, charged, 0L)
  totals <- group_totals(view, group, sum(used), charged)
  structure(list2DF(c(take_rows(keys, first_rows(id)[used]), totals)), charged = charged)
}

line_keys <- function(view) {
  keys <- function_columns(view, view$frames$fn)
  keys$file <- frame_files(view)
  keys$line <- view$frames$line
  keys
}

# The node whose line does each node's work: itself, or for a primitive the line that calls it.
line_nodes <- function(view) {
  frame <- view$nodes$frame
  lined <- !is.na(view$frames$line)
  borrows <- !lined & view$functions$kind[view$frames$fn] %in% c("primitive", "region")
  node <- nearest_node(view, !borrows[frame])
  stays <- which(!value_at(lined[frame], node, FALSE))
  replace(node, stays, stays)
}

by_line <- function(view) {
  node <- line_nodes(view)
  by_frame_keys(view, line_keys(view), node == seq_along(node), node[view$stacks$node])
}

by_library <- function(view) {
  functions <- view$functions
  library <- ifelse(functions$kind == "marker", functions$name, "<no library>")
  library <- as.character(ifelse(is.na(functions$library), library, functions$library))
  by_frame_keys(view, list(library = library[view$frames$fn]))
}

by_kind <- function(view) by_frame_keys(view, list(kind = view$functions$kind[view$frames$fn]))

by_region <- function(view) {
  is_region <- view$functions$kind == "region"
  fn <- node_functions(view)
  regions <- merge_rows(view$regions, "name", "entries")$rows
  name <- union(regions$name, view$functions$name[is_region & is_sampled(view)])
  group <- (match(view$functions$name, name, 0L) * is_region)[fn]
  charged <- value_at(group, nearest_node(view, is_region[fn])[view$stacks$node], 0L)
  rows <- c(list(name = name), group_totals(view, group, length(name), charged))
  if (any(charged == 0L)) {
    rest <- stack_totals(view, as.integer(charged == 0L), 1L)
    rows <- bind_rows(list(rows, c(list(name = "<outside regions>"), rest)))
  }
  rows$entries <- regions$entries[match(rows$name, regions$name)]
  rows$mean <- (rows$total_cpu + rows$total_wait) / replace(rows$entries, rows$entries %in% 0, NA)
  rows
}

by_thread <- function(view) {
  threads <- merge_rows(view$threads, c("pid", "thread"))
  c(threads$rows, stack_totals(view, threads$id[view$stacks$thread], nrow(threads$rows)))
}

by_process <- function(view) {
  pid <- union(view$processes$pid, view$threads$pid)
  known <- take_rows(view$processes[c("host", "status")], match(pid, view$processes$pid))
  group <- match(view$threads$pid, pid)[view$stacks$thread]
  c(list(pid = pid), known, stack_totals(view, group, length(pid)))
}

#' @export
print.nprof_summary <- function(x, n = 20, ...) {
  if (is_reshaped(x, c("self", "total", "self_pct", "total_pct"))) {
    return(NextMethod())
  }
  print_result(x, n, summary_words, spare = "total_pct")
}

summary_words <- function(rows) {
  words <- as.list(rows)
  has <- function(...) all(c(...) %in% names(rows))
  if (has("name", "file", "line", "via")) {
    words$line <- own_places(rows)
    words$name[is.na(rows$line)] <- NA
    words$via <- clip_scope(printable(rows$via), via_chars())
  } else if (has("file", "line")) {
    words$line <- format_place(rows$file, rows$line)
  } else if (has("name", "file", "library")) {
    # There is room for one address: the library, unless that says nothing.
    place <- paste(rows$name, rows$library)
    vague <- is.na(rows$library) | startsWith(rows$library, "sourceCpp") |
      place %in% place[duplicated(place)]
    words$where <- ifelse(vague & !is.na(rows$file), base_name(rows$file), rows$library)
  }
  if (has("file")) words[c("library", "kind")] <- NULL
  shown <- c("pid", "thread", "line", "name", "kind", "library", "where", "via", "host", "status")
  lapply(words[intersect(shown, names(words))], as.character)
}
