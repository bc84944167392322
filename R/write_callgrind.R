# The callgrind format.

callgrind_events <- list2DF(list(
  measure = c("cpu", "wait", "samples", "alloc", "peak"),
  name = c("CPU_us", "Wait_us", "Samples", "Alloc_bytes", "Peak_bytes"),
  scale = c(1e6, 1e6, 1, 1, 1)
))
callgrind_unknown <- "???"

callgrind_lines <- function(view) {
  events <- take_rows(callgrind_events, callgrind_events$measure %in% recorded_measures(view))
  # Rounded before anything is summed, so that the file adds up.
  view$stacks[events$measure] <- Map(
    function(x, scale) whole_counts(x * scale), view$stacks[events$measure], events$scale
  )
  c(
    "# callgrind format", "version: 1", "creator: nprof", "cmd: R", "positions: line",
    paste(c("events:", events$name), collapse = " "),
    paste(c("summary:", whole_text(vapply(view$stacks[events$measure], sum, 0))), collapse = " "),
    callgrind_records(view, callgrind_costs(view, events$measure), events$measure)
  )
}

# A row for each `frame`'s own cost, where `callee` is 0, and for each function that it calls.
# Frame 0 calls the roots: readers take a function's total from the calls to it.
callgrind_costs <- function(view, events) {
  nodes <- view$nodes
  totals <- node_totals(view)
  sums <- function(prefix) stats::setNames(totals[paste0(prefix, events)], events)
  ends <- unique(view$stacks$node)
  self <- c(
    list(frame = nodes$frame[ends], callee = integer(length(ends)), calls = numeric(length(ends))),
    take_rows(sums("self_"), ends)
  )
  calls <- c(
    list(
      frame = value_at(nodes$frame, nodes$parent, 0L), callee = node_functions(view),
      calls = totals$total_samples
    ),
    lapply(sums("total_"), `*`, outermost_nodes(view))
  )
  costs <- merge_rows(bind_rows(list(self, calls)), c("frame", "callee"), c("calls", events))$rows
  take_rows(costs, order(value_at(view$frames$fn, costs$frame, 0L), costs$frame))
}

callgrind_records <- function(view, costs, events) {
  is_call <- costs$callee > 0
  opens <- !duplicated(costs$frame)
  # From a function's second call on, its names are only numbers, so that text serves for the rest.
  again <- duplicated(costs$callee)
  second <- which(again)[!duplicated(costs$callee[again])]
  written <- which(replace(opens | !again, second, TRUE))
  places <- callgrind_places(view, take_rows(costs[c("frame", "callee")], written))
  callee <- places$callee[match(second, written)][match(costs$callee, costs$callee[second])]
  callee[written] <- places$callee

  line <- function(x) pmax(x, 0L, na.rm = TRUE)
  target <- line(value_at(view$functions$line, costs$callee))
  lines <- rbind(
    replace(character(length(opens)), written, places$caller), callee,
    number_lines(list(pmax(costs$calls, 1), target), "calls="),
    number_lines(c(list(line(value_at(view$frames$line, costs$frame))), costs[events]))
  )
  lines[rbind(opens, is_call, is_call, rep(TRUE, length(opens)))]
}

# For each record, the lines that say whose cost it is (`caller`) and what it calls (`callee`).
callgrind_places <- function(view, costs) {
  fns <- view$functions
  fn <- value_at(view$frames$fn, costs$frame, 0L)
  # A function of unknown origin goes in the file of its lines, or readers would list it twice.
  placed <- which(!is.na(view$frames$file))
  fn_file <- view$frames$file[placed][match(seq_len(nrow(fns)), view$frames$fn[placed])]
  fn_file[!is.na(fns$file)] <- fns$file[!is.na(fns$file)]
  line_file <- value_at(view$frames$file, costs$frame)
  line_file[is.na(line_file)] <- value_at(fn_file, fn[is.na(line_file)])

  is_call <- costs$callee > 0
  called <- function(values) value_at(values, costs$callee)
  objects <- callgrind_names(is_call, ob = value_at(fns$library, fn), cob = called(fns$library))
  files <- callgrind_names(
    is_call,
    fl = value_at(fn_file, fn), fi = line_file, cfi = called(fn_file)
  )
  names <- callgrind_names(is_call, fn = value_at(fns$name, fn, "<all>"), cfn = called(fns$name))
  list(
    caller = paste(objects["ob", ], files["fl", ], names["fn", ], files["fi", ], sep = "\n"),
    callee = paste(objects["cob", ], files["cfi", ], names["cfn", ], sep = "\n")
  )
}

# Most rows repeat, and formatting is what costs.
number_lines <- function(columns, prefix = "") {
  distinct <- merge_rows(columns, seq_along(columns))
  paste0(prefix, do.call(paste, unname(lapply(distinct$rows, whole_text))))[distinct$id]
}

#' Lines such as `fn=(3) name`, which give a name in full only the first time
#' @param ... For each key, its value in each record. The last key is the callee's.
#' @return A matrix with a row for each key and a column for each record.
#' @noRd
callgrind_names <- function(is_call, ...) {
  values <- rbind(...)
  values[is.na(values) | !nzchar(values)] <- callgrind_unknown
  values[nrow(values), !is_call] <- NA
  distinct <- unique(c(values))
  id <- match(values, distinct)
  short <- outer(rownames(values), seq_along(distinct), sprintf, fmt = "%s=(%d)")
  lines <- short[cbind(c(row(values)), id)]
  first <- first_rows(id)
  lines[first] <- paste(lines[first], escape_text(distinct, "^ "))
  matrix(lines, nrow(values), dimnames = list(rownames(values), NULL))
}
