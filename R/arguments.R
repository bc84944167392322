# Checks of users' arguments. Each message gives the argument, what was wanted and what came.

abort_argument <- function(arg, wanted, value) {
  abort("argument", "`", arg, "` must be ", wanted, ", not ", describe_value(value), ".")
}

describe_value <- function(value) {
  if (is.null(value)) {
    "NULL"
  } else if (is.atomic(value) && length(value) == 1 && !is.object(value)) {
    strtrim(deparse(unname(value), control = NULL)[[1]], 60)
  } else {
    paste0("a <", class(value)[[1]], "> of length ", length(value))
  }
}

check_flag <- function(value, arg = deparse(substitute(value))) {
  if (!isTRUE(value) && !isFALSE(value)) abort_argument(arg, "TRUE or FALSE", value)
}

check_string <- function(value, arg = deparse(substitute(value))) {
  if (!is.character(value) || length(value) != 1 || is.na(value) || !nzchar(value)) {
    abort_argument(arg, "one non-empty string", value)
  }
}

check_number <- function(value, min, max, arg = deparse(substitute(value))) {
  if (!is.numeric(value) || length(value) != 1 || !isTRUE(value >= min && value <= max)) {
    bounds <- vapply(c(min, max), format, "", scientific = FALSE)
    abort_argument(arg, paste("a number from", bounds[[1]], "to", bounds[[2]]), value)
  }
}

check_choice <- function(value, choices, arg = deparse(substitute(value))) {
  if (!is.character(value) || length(value) != 1 || !value %in% choices) {
    abort_argument(arg, paste("one of", toString(dQuote(choices, FALSE))), value)
  }
}

check_strings <- function(value, wanted, arg = deparse(substitute(value))) {
  if (!is.character(value) || anyNA(value) || !all(nzchar(value))) {
    abort_argument(arg, wanted, value)
  }
}

check_frames <- function(frames) check_choice(frames, c("user", "all"))

check_sources <- function(sources) {
  if (!is.null(sources) && !(is.character(sources) && all(dir.exists(sources)))) {
    abort_argument("sources", "paths of directories that exist", sources)
  }
}
