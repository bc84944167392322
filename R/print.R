# print(): one screen on where the time went.

# Rows with less than this share are not worth a line of the screen.
printed_share_min <- 0.01
# With fewer own lines than this, there is room for the top functions too.
own_lines_enough <- 5L
side_rows_max <- 4L

#' Print a profile
#'
#' One screen: how long it took, which of your lines took the time and what they spent it in, who
#' allocated memory, and anything that distorts this profile, with the remedy. Where little or none
#' of the code is yours, it lists the top functions.
#'
#' @inheritParams summary
#' @param x A profile.
#' @param n The most lines or functions to list.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' p
#' print(p, n = 3)
print.nprof_profile <- function(x, n = 10, frames = "user", own = NULL, ...) {
  check_number(n, 1, Inf)
  check_frames(frames)
  whole <- profile_view(x, "all", own)
  view <- if (frames == "all") whole else fold_plumbing(whole)
  charges <- own_charges(whole, shared_line_keys(whole))
  functions <- by_function(view)

  lines <- top_rows(charges$rows$self_cpu, n, charges$is_own)
  covered <- sum(charges$rows$self_cpu[charges$is_own])
  working <- sum(view$stacks$cpu) - sum(functions$self_cpu[functions$name %in% spin_markers])
  few <- length(lines) < min(own_lines_enough, n) || covered < working / 2
  top <- if (few) top_rows(functions$self_cpu, max(n - length(lines), min(n, side_rows_max)))
  own_cpu <- cpu_percent(view, charges$rows$self_cpu[lines])
  writeLines(c(
    wrap_lines(headline(view)),
    own_section("Your lines", whole, charges, lines, own_cpu, "cpu"),
    function_section("Top functions", functions, top, cpu_percent(view, functions$self_cpu[top])),
    memory_section(whole, charges, functions, "alloc", "Allocated"),
    memory_section(whole, charges, functions, "peak", "Held at the peak"),
    wrap_lines(advice(view, functions, whole, charges), "! "),
    wrap_lines(next_steps(view, take_rows(charges$rows, lines)))
  ))
  invisible(x)
}

# A line is listed once, though a function and a closure inside it may both stand on it.
shared_line_keys <- function(view) {
  keys <- line_keys(view)
  id <- row_ids(keys[c("file", "line")])
  take_rows(keys, ifelse(is.na(keys$line) | is.na(keys$file), seq_along(id), first_rows(id)[id]))
}

# The at most `n` rows with the most `weight`, of those `allowed`.
top_rows <- function(weight, n, allowed = TRUE) {
  rows <- which(allowed & weight > 0 & weight >= printed_share_min * sum(weight[allowed]))
  utils::head(rows[order(weight[rows], decreasing = TRUE)], min(n, length(rows)))
}

headline <- function(view) {
  stacks <- view$stacks
  samples <- sum(running_samples(view))
  threads <- take_rows(view$threads, unique(stacks$thread[stacks$cpu > 0]))
  processes <- length(unique(threads$pid))
  cpu <- paste(c(
    if (sum(stacks$cpu) > 0) format_duration(sum(stacks$cpu)) else "no", "CPU",
    if (nrow(threads) > 1) paste("on", count_of(nrow(threads), "thread")),
    if (processes > 1) paste("in", processes, "processes")
  ), collapse = " ")
  achieved <- sample_seconds(view)
  differs <- samples >= 10 && isTRUE(abs(log(achieved / view$info$interval)) > log(1.5))
  rate <- if (differs) {
    rates <- format_count(1 / c(achieved, view$info$interval))
    paste0(" at ", rates[[1]], " Hz (asked for ", rates[[2]], ")")
  }
  toString(c(
    if (isTRUE(view$info$elapsed > 0)) paste(format_duration(view$info$elapsed), "elapsed"),
    cpu, paste0(count_of(samples, "sample"), rate)
  ))
}

# A table whose title stands over its figures and first words.
section_lines <- function(title, figures, words, last) {
  columns <- c(list(paste0(formatC(figures, width = max(nchar(figures), 4)), "  ", words)), last)
  names(columns)[[1]] <- title
  table_lines(columns, c(FALSE, FALSE))
}

own_section <- function(title, whole, charges, rows, figures, measure) {
  if (length(rows) == 0) {
    return(NULL)
  }
  via <- charges$via
  if (measure != "cpu") via[passes_through(whole, is_marker(whole, "<copy>"))] <- "<copy>"
  via <- main_vias(charges, whole$stacks[[measure]], via)[rows]
  rows <- take_rows(charges$rows, rows)
  place <- clip(printable(own_places(rows)), 30)
  text <- gsub("\\s+", " ", trimws(source_text(whole, rows$file, rows$line)), perl = TRUE)
  text <- ifelse(is.na(text), ifelse(is.na(rows$line), "", paste("in", rows$name)), text)
  words <- paste0(place, strrep(" ", max(text_width(place)) - text_width(place) + 2), text)
  section_lines(title, figures, words, list("mostly in" = clip_scope(printable(via), via_chars())))
}

via_chars <- function() max(getOption("width") %/% 3, column_chars_min)

# Each row's line, or its function where there is none.
own_places <- function(rows) {
  place <- format_place(rows$file, rows$line)
  ifelse(is.na(rows$line) | is.na(place), call_text(rows$name), place)
}

function_section <- function(title, functions, rows, figures) {
  if (length(rows) > 0) {
    section_lines(title, figures, functions$name[rows], list(library = functions$library[rows]))
  }
}

memory_section <- function(whole, charges, functions, measure, title) {
  bytes <- sum(whole$stacks[[measure]])
  if (!whole$info$memory || bytes == 0) {
    return(NULL)
  }
  title <- paste0(title, ": ", format_size(bytes))
  column <- paste0("self_", measure)
  weight <- charges$rows[[column]]
  if (any(weight[charges$is_own] > 0)) {
    rows <- top_rows(weight, side_rows_max)
    own_section(title, whole, charges, rows, format_size(weight[rows]), measure)
  } else {
    rows <- top_rows(functions[[column]], side_rows_max)
    function_section(title, functions, rows, format_size(functions[[column]][rows]))
  }
}

next_steps <- function(view, lines) {
  if (nrow(view$stacks) == 0) {
    return(character())
  }
  file <- lines$file[!is.na(lines$line) & lines$file %in% view$sources$file]
  first <- if (length(file) > 0) {
    paste0("listing(p, ", encodeString(base_name(file[[1]]), quote = "\""), ")")
  } else {
    "summary(p)"
  }
  paste0("Next: ", first, ", call_tree(p), explore_profile(p)")
}
