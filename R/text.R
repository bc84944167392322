# Text for the console: safe, aligned, and with units.

# A column of text is never squeezed below this to fit the console.
column_chars_min <- 8L
scopes_dropped_max <- 3L

# UTF-8, with any other byte spelled out.
valid_text <- function(x) {
  x <- enc2utf8(x)
  odd <- which(!validUTF8(x) | Encoding(x) == "bytes")
  if (length(odd) > 0) x[odd] <- iconv(x[odd], "UTF-8", "UTF-8", sub = "byte")
  x
}

# One line with nothing that a terminal would obey.
printable <- function(x) {
  x <- valid_text(x)
  odd <- grep("[^ -~]", x, perl = TRUE)
  x[odd] <- gsub("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?", x[odd], perl = TRUE)
  enc2native(x)
}

text_width <- function(x) nchar(x, "width")

clip <- function(x, width) {
  long <- which(text_width(x) > width)
  x[long] <- paste0(strtrim(x[long], max(width - 3, 1)), "...")
  x
}

# Shortens C++ names by their outer scopes, which say the least, before it clips them.
clip_scope <- function(x, width) {
  for (i in seq_len(scopes_dropped_max)) {
    long <- which(text_width(x) > width)
    x[long] <- sub("^\\w+::", "", x[long], perl = TRUE)
  }
  clip(x, width)
}

# A name or path, short and safe enough to stand in a sentence.
inline_name <- function(x) clip(printable(x), 60)

#' Lay out a table within the console's width
#' @param columns A list of character vectors, named by their headings. NA is blank.
#' @param right Which columns hold figures. The others give way, widest first, and those that are
#'   blank throughout are left out.
#' @noRd
table_lines <- function(columns, right) {
  cells <- table_cells(columns)
  right <- right[lengths(cells) > 0]
  cells <- cells[lengths(cells) > 0]
  console <- getOption("width")
  width <- vapply(cells, function(x) min(max(text_width(x)), console), 0)
  for (i in seq_len(max(0, sum(width + 2) - 2 - console))) {
    widest <- which.max(width * !right)
    if (right[[widest]] || width[[widest]] <= column_chars_min) break
    width[[widest]] <- width[[widest]] - 1
  }
  padded <- Map(function(x, width, right) {
    x <- clip(x, width)
    gap <- strrep(" ", pmax(width - text_width(x), 0))
    if (right) paste0(gap, x) else paste0(x, gap)
  }, cells, width, right)
  clip(sub(" +$", "", do.call(paste, c(unname(padded), sep = "  "))), console)
}

# Each column under its heading, or nothing if it is blank throughout.
table_cells <- function(columns) {
  Map(function(heading, x) {
    x[is.na(x)] <- ""
    if (any(nzchar(x))) printable(c(heading, x)) else character()
  }, names(columns), columns)
}

# The width of a table that is not squeezed.
table_chars <- function(columns) {
  sum(vapply(table_cells(columns), function(x) max(text_width(x) + 2, 0), 0)) - 2
}

wrap_lines <- function(text, first = "") {
  console <- getOption("width")
  lines <- paste0(first, printable(as.character(text)), recycle0 = TRUE)
  # A call that fits on a line stays on one, to be copied.
  glue <- "\a_"
  calls <- gregexpr(paste0("\\w\\([^()]{1,", console %/% 2, "}\\)"), lines, perl = TRUE)
  regmatches(lines, calls) <- lapply(regmatches(lines, calls), function(x) gsub(" ", glue, x))
  lines <- strwrap(lines, console, exdent = nchar(first))
  clip(gsub(glue, " ", lines, fixed = TRUE), console)
}

format_count <- function(x) formatC(x, format = "f", digits = 0, big.mark = ",", decimal.mark = ".")

count_of <- function(n, thing) paste0(format_count(n), " ", thing, if (n != 1) "s")

# Each to two or three figures, in the largest of `units` that it fills.
format_scaled <- function(x, units) {
  unit <- pmax(findInterval(abs(x), units * 0.9995), 1)
  scaled <- x / units[unit]
  digits <- as.integer(!is.na(scaled) & abs(scaled) < 9.95)
  text <- sprintf("%.*f %s", digits, scaled, names(units)[unit])
  replace(replace(text, which(x == 0), "0"), is.na(x), NA)
}

format_duration <- function(x) format_scaled(x, c(ns = 1e-9, us = 1e-6, ms = 1e-3, s = 1))

format_size <- function(x) {
  sub("[.]0 B$", " B", format_scaled(x, c(B = 1, kB = 1e3, MB = 1e6, GB = 1e9, TB = 1e12)))
}

# One unit and one precision, so that a column can be read down.
format_seconds <- function(x, largest) {
  digits <- if (largest >= 100) 1L else if (largest >= 10) 2L else 3L
  replace(sprintf("%.*f s", digits, x), is.na(x), NA)
}

format_percent <- function(x, digits = 0L) replace(sprintf("%.*f%%", digits, x), is.na(x), NA)

format_place <- function(file, line) {
  place <- paste0(base_name(file), ifelse(is.na(line), "", paste0(":", line)))
  replace(place, is.na(file), NA)
}

thread_titles <- function(p) {
  threads <- p$threads
  name <- ifelse(is.na(threads$name), "thread", valid_text(threads$name))
  is_first <- (threads$thread == threads$pid) %in% TRUE
  is_worker <- threads$pid %in% worker_pids(p)
  id <- ifelse(is.na(threads$thread), "", paste0(" ", threads$thread))
  paste0(name, id, ifelse(is_first, ifelse(is_worker, " (worker)", " (main)"), ""))
}

percent_text <- function(share) {
  format_percent(100 * share, as.integer(share < 0.0995 & share > 0))
}
