# The view of a profile that every reader starts from: own code marked, and plumbing folded.

top_level <- "<top level>"

#' Check a reader's arguments and apply them
#' @return A profile with no equal or unused nodes and no equal stacks. Rows of `functions`,
#'   `frames` and `threads` keep their numbers, so some may be on no stack.
#' @noRd
profile_view <- function(p, frames = "user", own = NULL) {
  check_profile(p, "p")
  check_frames(frames)
  p <- plain_profile(p)
  if (!is.null(own)) p <- mark_own(p, own)
  if (frames == "user") fold_plumbing(p) else rebuild_nodes(p)
}

fold_plumbing <- function(p) {
  rebuild_nodes(p, (seq_len(nrow(p$frames)) * !p$frames$plumbing)[p$nodes$frame])
}

# An edited table may be a tibble or have more columns, and text from a file may be any bytes.
plain_profile <- function(p) {
  for (table in names(profile_tables)) {
    columns <- .subset(p[[table]], names(profile_tables[[table]]))
    p[[table]] <- list2DF(lapply(columns, function(x) if (is.character(x)) valid_text(x) else x))
  }
  p
}

# Gives each node the frame `key`, or folds it into its caller where that is 0, and merges what has
# become equal.
rebuild_nodes <- function(p, key = p$nodes$frame) {
  tree <- .Call(C_tree_merge, p$nodes$parent, key, p$stacks$node)
  p$nodes <- list2DF(list(parent = tree$parent, frame = tree$key))
  p$stacks$node <- tree$ends
  if (any(tree$ends == 0L)) {
    return(rebuild_nodes(adopt_empty_stacks(p)))
  }
  stacks <- merge_rows(p$stacks, c("node", "thread"), measures)
  p$stacks <- stacks$rows
  p$timeline$stack <- stacks$id[p$timeline$stack]
  p
}

adopt_empty_stacks <- function(p) {
  append_row <- function(table, ...) {
    bind_rows(list(p[[table]], new_table(profile_tables[[table]], list(...))))
  }
  is_top <- function() p$functions$name == top_level & p$functions$kind == "R"
  if (!any(is_top())) p$functions <- append_row("functions", name = top_level)
  is_bare <- function() is_top()[p$frames$fn] & is.na(p$frames$line) & !p$frames$plumbing
  if (!any(is_bare())) p$frames <- append_row("frames", fn = which.max(is_top()))
  p$nodes <- append_row("nodes", frame = which.max(is_bare()))
  p$stacks$node[p$stacks$node == 0L] <- nrow(p$nodes)
  p
}

# The file of each frame: that of its line, else that of its function.
frame_files <- function(p) {
  file <- p$frames$file
  file[is.na(file)] <- p$functions$file[p$frames$fn[is.na(file)]]
  file
}

mark_own <- function(p, own) {
  check_strings(own, "package names or paths")
  file <- frame_files(p)
  files <- unique(file)
  file <- match(file, files)
  package <- p$functions$package[p$frames$fn]
  # A package's library also holds other people's headers and generated glue.
  borrowed <- has_pattern(files, others_header_pattern) | has_pattern(files, generated_file_pattern)
  chosen <- package %in% own & !borrowed[file] & (p$frames$inlined | !p$frames$plumbing)
  for (name in own) {
    headers <- grepl(paste0("/", name, "/include/"), files, fixed = TRUE)
    chosen <- chosen | (headers | is_under(files, name))[file]
  }
  chosen <- chosen & !p$functions$kind[p$frames$fn] %in% c("marker", "region")
  if (length(own) > 0 && length(chosen) > 0 && !any(chosen)) {
    abort_unknown("package or path", own[[1]], c(package, base_name(files)))
  }
  p$frames$own <- chosen
  p$frames$plumbing <- p$frames$plumbing & !(chosen & p$frames$inlined)
  p
}

# Whether each file is `path`, ends in it, or lies beneath it.
is_under <- function(files, path) {
  found <- is_file(files, path)
  for (root in sub("/+$", "", c(path, normalizePath(path, "/", mustWork = FALSE)))) {
    found <- found | files == root | startsWith(files, paste0(root, "/"))
  }
  found & !is.na(files)
}

# The view with one frame for each function, and so with no lines.
function_view <- function(view) {
  key <- node_functions(view)
  frames <- list(fn = seq_len(nrow(view$functions)), own = own_functions(view))
  view$frames <- new_table(profile_tables$frames, frames)
  rebuild_nodes(view, key)
}

# Whether each row of `view$functions` has a frame of the user's own.
own_functions <- function(view) {
  seq_len(nrow(view$functions)) %in% view$frames$fn[view$frames$own]
}
