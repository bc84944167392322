# listing(): source code with the time beside each line.

# A listing longer than this prints only the sampled lines and their neighbours.
listing_lines_max <- 60L
listing_context_lines <- 2L

#' Source code with the time beside each line
#'
#' A profile keeps the text of your own sampled files as it was, so the listing is right even after
#' you edit them.
#'
#' @inheritParams call_tree
#' @param name A function, or a file by its path or base name.
#' @param sources Directories to search for files whose text is not in the profile, such as another
#'   package's unpacked sources.
#' @return A data frame with a row for each `file` and `line`, the sums of [summary()], and the
#'   `text`. `samples`, `alloc` and `peak` include all that the line calls. Where there is no text,
#'   it has only the sampled lines.
#'
#'   A long listing prints only the sampled lines and their neighbours; `print(x, all = TRUE)` shows
#'   every line.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' listing(p, "simulate")
#' listing(p, "demo.c")
listing <- function(p = last_profile(), name, sources = NULL, frames = "user", own = NULL) {
  view <- profile_view(p, frames, own)
  if (missing(name)) name <- NULL
  check_string(name)
  check_sources(sources)
  file <- frame_files(view)
  files <- unique(c(file, view$sources$file))
  named <- files[is_file(files, name) | files %in% normalizePath(name, "/", mustWork = FALSE)]
  whole <- length(named) > 0 && !any(is_called(view$functions, name) & is_sampled(view))
  chosen <- if (whole) {
    file %in% named
  } else {
    find_functions(view, name, p, "function or file", base_name(files))[view$frames$fn]
  }
  chosen <- chosen & !is.na(file) & !is.na(view$frames$line)
  keys <- list(file = file, line = view$frames$line)
  charged <- line_nodes(view)[view$stacks$node]
  sampled <- by_frame_keys(view, keys, chosen[view$nodes$frame], charged)
  if (nrow(sampled) == 0) abort_no_lines(view, name, whole)

  defined <- take_rows(view$functions, unique(view$frames$fn[chosen]))
  parts <- lapply(split(seq_len(nrow(sampled)), sampled$file), function(at) {
    rows <- take_rows(sampled, at)
    file <- rows$file[[1]]
    text <- source_lines(view, file)
    if (length(text) == 0) text <- found_lines(file, sources)
    starts <- defined$line[defined$file %in% file]
    span <- if (whole) seq_along(text) else function_span(text, c(starts, rows$line))
    line <- sort(union(span, rows$line))
    sums <- lapply(rows[sum_columns], value_at, match(line, rows$line, 0L), 0)
    c(list(file = rep(file, length(line)), line = line), sums, list(text = line_text(text, line)))
  })
  new_result(bind_rows(parts), view, "nprof_listing", "total")
}

abort_no_lines <- function(view, name, is_file) {
  kinds <- view$functions$kind[is_called(view$functions, name)]
  remedy <- if (is_file) {
    "If it is another package's header, use `frames = \"all\"`."
  } else if ("native" %in% kinds) {
    "Compile it with -g, and do not strip the library."
  } else if ("R" %in% kinds) {
    paste(
      "Set options(keep.source = TRUE) before you source it, or install its package with",
      "INSTALL_opts = \"--with-keep.source\"."
    )
  } else {
    "It has no source: use callers() to find the code that it ran under."
  }
  abort("no_lines", "The profile has no lines of ", dQuote(inline_name(name), FALSE), ". ", remedy)
}

# The lines of a function, given some of them. Debug data does not say where a function ends, so go
# on while the text is indented further than its first line.
function_span <- function(text, lines) {
  lines <- lines[lines %in% seq_along(text)]
  if (length(lines) == 0) {
    return(integer())
  }
  indent <- regexpr("\\S", text, perl = TRUE)
  after <- which(seq_along(text) > max(lines) & indent > 0 & indent <= indent[[min(lines)]])
  end <- c(after, length(text) + 1L)[[1]]
  closes <- grepl("^\\s*([})]|end\\b)", text[end], ignore.case = TRUE, perl = TRUE)
  seq(min(lines), if (closes) end else max(lines))
}

line_text <- function(text, line) text[replace(line, which(line < 1L), NA)]

source_lines <- function(view, file) {
  text <- view$sources$text[match(file, view$sources$file, 0L)]
  as.character(unlist(strsplit(text, "\n", fixed = TRUE)))
}

# The text of each `line` of each `file`, or NA.
source_text <- function(view, file, line) {
  text <- rep(NA_character_, length(file))
  for (rows in split(seq_along(file), match(file, view$sources$file))) {
    text[rows] <- line_text(source_lines(view, file[[rows[[1]]]]), line[rows])
  }
  text
}

# The lines of the file under `directories` whose path ends most like `file`.
found_lines <- function(file, directories) {
  paths <- list.files(as.character(directories), recursive = TRUE, full.names = TRUE)
  paths <- paths[base_name(paths) == base_name(file)]
  if (length(paths) == 0) {
    return(character())
  }
  parts <- lapply(strsplit(c(file, paths), "[/\\\\]"), rev)
  shared <- vapply(parts[-1], function(path) {
    both <- seq_len(min(length(path), length(parts[[1]])))
    sum(cumprod(path[both] == parts[[1]][both]))
  }, 0)
  path <- paths[[which.max(shared)]]
  valid_text(readLines(path, warn = FALSE, encoding = "UTF-8", skipNul = TRUE))
}

#' @export
print.nprof_listing <- function(x, all = nrow(x) <= listing_lines_max, ...) {
  if (nrow(x) == 0 || is_reshaped(x, c("file", "line", "self", "total", "samples", "text"))) {
    return(NextMethod())
  }
  check_flag(all)
  for (at in split(seq_len(nrow(x)), x$file)) {
    rows <- take_rows(x[setdiff(names(x), "self_pct")], at)
    writeLines(c(clip(printable(rows$file[[1]]), 200), listing_lines(rows, all)))
    if (all(is.na(rows$text))) {
      writeLines(wrap_lines("The profile has no text for this file. Give its folder as `sources`."))
    }
  }
  invisible(x)
}

listing_lines <- function(rows, all) {
  figures <- figure_columns(rows)
  if (!all) {
    hot <- which(Reduce(`|`, lapply(figures, Negate(is.na))))
    context <- seq(-listing_context_lines, listing_context_lines)
    near <- seq_len(nrow(rows)) %in% outer(hot, context, `+`)
    # The first row of each gap stays, as a blank that marks it.
    kept <- which(near | c(FALSE, near[-length(near)]))
    kept[!near[kept]] <- NA
    rows <- take_rows(rows, kept)
    figures <- lapply(figures, `[`, kept)
  }
  line <- ifelse(is.na(rows$line), "...", rows$line)
  columns <- c(figures, list(line = as.character(line), " " = gsub("\t", "    ", rows$text)))
  table_lines(columns, seq_along(columns) < length(columns))
}
