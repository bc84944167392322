# Charging each sample to a line of the user's own code, and saying what that line called.

outside_own <- "<outside own code>"
# Names that say little of what a line does, where something beneath them says more.
wrapper_names <- c(
  ".Call", ".External", ".External2", ".C", ".Fortran", ".Internal", "eval", "evalq", "do.call",
  "try", "tryCatch", "withCallingHandlers", "suppressWarnings", "suppressMessages", "system.time",
  "lapply", "sapply", "vapply", "mapply", "Map", "replicate", "standardGeneric", "UseMethod",
  "NextMethod", "{", "(", "for", "while", "repeat", "if", "<-", "<truncated>", "eval.parent",
  "withVisible", "force", "stopifnot", "<GC>"
)
# C++ operators but new and delete, constructors and destructors.
wrapper_pattern <- "(^|::)operator(?! new| delete)\\W|(^|::)(\\w+)::~?\\3$"

is_nameless <- function(name) grepl("[+]0x[0-9a-f]+$", name, perl = TRUE)

#' Find the own frame that answers for each stack
#' @param view An unfolded view.
#' @param keys What makes a row, for each frame.
#' @return `rows`, as from by_frame_keys(); `is_own` for each of them;
#'   and for each stack, its `row` and its `via`.
#' @noRd
own_charges <- function(view, keys = line_keys(view)) {
  frame <- view$nodes$frame
  kind <- view$functions$kind[view$frames$fn]
  own <- view$frames$own & !view$frames$plumbing
  lined <- !is.na(view$frames$line)
  native <- (kind == "native")[frame]
  under_native_line <- value_at(native, nearest_node(view, (own & lined)[frame]), FALSE)
  answers <- own[frame] & !((kind == "R" & !lined)[frame] & under_native_line)
  anchor <- nearest_node(view, answers)[view$stacks$node]
  via <- stack_vias(view, answers, value_at(native, anchor, FALSE))

  fn <- node_functions(view)
  spin <- nearest_node(view, is_marker(view, spin_markers)[fn])[view$stacks$node]
  charged <- anchor > 0L & spin == 0L
  inside <- view
  inside$stacks <- take_rows(view$stacks, which(charged))
  rows <- by_frame_keys(inside, keys, own[frame], anchor[charged])

  label <- value_at(view$functions$name, value_at(fn, spin, 0L), outside_own)
  labels <- unique(label[!charged])
  rest <- match(label, labels, 0L) * !charged
  blank <- take_rows(rows[c("kind", "library", "file", "line")], rep(NA_integer_, length(labels)))
  blank$kind <- rep("marker", length(labels))
  others <- c(list(name = labels), blank, stack_totals(view, rest, length(labels)))

  row <- replace(rest + nrow(rows), charged, attr(rows, "charged"))
  is_own <- rep(c(TRUE, FALSE), c(nrow(rows), length(labels)))
  rows <- bind_rows(list(rows, others))
  list(rows = rows, is_own = is_own, row = row, via = replace(via, spin > 0L, NA))
}

# What each stack was doing beneath the last node that `answers`: the first R function, if it is
# `from_native` code. Else a telling name beats a wrapper, and then a visible frame an inlined one.
stack_vias <- function(view, answers, from_native) {
  functions <- view$functions
  fn <- view$frames$fn
  is_r <- functions$kind == "R"
  telling <- !functions$name %in% wrapper_names & !is_nameless(functions$name) &
    (is_r | !grepl(wrapper_pattern, functions$name, perl = TRUE))
  call <- (functions$kind != "region" & functions$name != top_level)[fn]
  visible <- call & !view$frames$plumbing
  folded <- call & view$frames$plumbing & view$frames$inlined

  first_function <- function(rank) {
    rank <- rank[view$nodes$frame]
    rank[answers] <- 0L
    node <- .Call(C_tree_first, view$nodes$parent, rank, answers)[view$stacks$node]
    fn[view$nodes$frame[replace(node, node == 0L, NA)]]
  }
  via <- functions$name[first_function((folded | visible) * (1L + visible + 2L * telling[fn]))]
  callback <- first_function(as.integer(visible & (is_r & telling)[fn]))
  called <- which(from_native & !is.na(callback))
  name <- call_text(functions$name[callback[called]])
  replace(via, called, paste(ifelse(grepl("^function[ (]", name), "R", "R function"), name))
}

# Markers and descriptions of anonymous functions get no brackets.
call_text <- function(name) paste0(name, ifelse(grepl("^<|[ (]", name), "", "()"))

# For each row of own_charges(), the `via` of its stacks that has the most `weight`.
main_vias <- function(charges, weight, via = charges$via) {
  pairs <- list2DF(list(row = charges$row, via = via, weight = weight))
  pairs <- merge_rows(pairs, c("row", "via"), "weight")$rows
  pairs <- take_rows(pairs, order(pairs$weight, decreasing = TRUE))
  pairs$via[match(seq_len(nrow(charges$rows)), pairs$row)]
}

by_own <- function(view) {
  charges <- own_charges(view)
  rows <- charges$rows
  rows$via <- main_vias(charges, view$stacks$cpu + view$stacks$wait)
  rows$text <- trimws(source_text(view, rows$file, rows$line))
  rows
}
