# The pprof format. Field numbers are those of pprof's profile.proto.

pprof_units <- c(
  samples = "count", cpu = "nanoseconds", wait = "nanoseconds", alloc = "bytes", peak = "bytes"
)

#' Encode one message for each row
#' @param ... Columns named `f<field number>`. Numbers are recycled. The cells of a list are
#'   messages, numbers to pack, repeated strings, or lists of repeated messages.
#' @noRd
messages <- function(...) {
  columns <- list(...)
  rows <- length(columns[[1]])
  columns <- lapply(columns, function(x) if (is.list(x)) x else rep_len(as.double(x), rows))
  .Call(C_protobuf_messages, columns, as.integer(substring(names(columns), 2)))
}

pprof_bytes <- function(view) {
  strings <- ""
  string_ids <- function(text) {
    text <- valid_text(as.character(text))
    strings <<- union(strings, text[!is.na(text)])
    match(text, strings) - 1
  }
  types <- recorded_measures(view)
  value_types <- messages(f1 = string_ids(types), f2 = string_ids(pprof_units[types]))
  locations <- pprof_locations(view)
  samples <- pprof_samples(view, locations, types, string_ids)
  code <- pprof_code(view, locations, string_ids)
  default_type <- string_ids("cpu")
  notes <- string_ids(view$notes$text)
  messages(
    f1 = list(value_types), f2 = list(samples), f3 = list(code$mappings),
    f4 = list(code$locations), f5 = list(code$functions), f6 = list(strings),
    f9 = view$info$started * 1e9, f10 = view$info$elapsed * 1e9,
    f11 = value_types[types == "cpu"], f12 = view$info$interval * 1e9,
    f13 = list(notes), f14 = default_type
  )[[1]]
}

# A location is a real frame and the chain of frames inlined in it. These form a tree of their own,
# with a `parent` and a frame as `key`; `ends` gives each node's location.
pprof_locations <- function(view) {
  nodes <- view$nodes
  inlined <- view$frames$inlined[nodes$frame] & nodes$parent > 0L
  chains <- .Call(C_tree_merge, nodes$parent * inlined, nodes$frame, seq_along(inlined))
  c(chains, list(inlined = inlined))
}

pprof_samples <- function(view, locations, types, string_ids) {
  stacks <- view$stacks
  count <- nrow(stacks)
  paths <- leaf_first_paths(view$nodes$parent, stacks$node)
  # The frame that holds an inlined one is part of that one's location.
  starts <- !c(FALSE, locations$inlined[paths$node])[seq_along(paths$node)]
  location_ids <- as.double(locations$ends)[paths$node[starts]]
  values <- Map(`*`, stacks[types], ifelse(pprof_units[types] == "nanoseconds", 1e9, 1))

  label <- function(key, text) {
    labels <- messages(f2 = string_ids(text), f1 = string_ids(key))
    replace(labels, is.na(text), list(NULL))[stacks$thread]
  }
  messages(
    f1 = split_rows(location_ids, paths$owner[starts], count),
    f2 = split_rows(unlist(values, use.names = FALSE), rep(seq_len(count), length(types)), count),
    f3 = label("pid", view$threads$pid), f3 = label("thread", view$threads$thread),
    f3 = label("thread_name", view$threads$name)
  )
}

pprof_code <- function(view, locations, string_ids) {
  # pprof keeps the file with the function, so a function with lines in two files is two.
  placed <- merge_rows(list2DF(list(fn = view$frames$fn, file = frame_files(view))))
  fns <- take_rows(view$functions, placed$rows$fn)
  # pprof strips <...> from a name that equals its symbol.
  symbol <- replace(fns$symbol, which(fns$symbol == fns$name), NA)
  functions <- messages(
    f1 = seq_len(nrow(fns)), f2 = string_ids(fns$name), f3 = string_ids(symbol),
    f4 = string_ids(placed$rows$file), f5 = fns$line
  )

  # The first mapping names the program. The flags stop pprof from looking for symbols itself.
  library <- replace(fns$library, is.na(fns$library), "R")
  libraries <- union("R", library)
  mappings <- messages(
    f1 = seq_along(libraries), f5 = string_ids(libraries), f7 = 1, f8 = 1, f9 = 1, f10 = 1
  )

  ids <- seq_along(locations$key)
  chains <- leaf_first_paths(locations$parent, ids)
  lines <- messages(f1 = placed$id, f2 = view$frames$line)[locations$key[chains$node]]
  list(functions = functions, mappings = mappings, locations = messages(
    f1 = ids, f2 = match(library, libraries)[placed$id[locations$key]],
    f4 = split_rows(lines, chains$owner, length(ids))
  ))
}
