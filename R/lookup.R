# Finding what the user named in a profile.

suggestions_max <- 5L
# Edit distance is quadratic, and a name may be many kilobytes long.
suggestion_chars_max <- 100L

abort_unknown <- function(what, name, known) {
  known <- unique(clip(printable(known[!is.na(known)]), suggestion_chars_max))
  name <- clip(printable(name), suggestion_chars_max)
  distance <- drop(utils::adist(name, known, ignore.case = TRUE))
  near <- distance <= ceiling(nchar(name) / 3) | grepl(tolower(name), tolower(known), fixed = TRUE)
  near <- utils::head(known[near][order(distance[near])], suggestions_max)
  remedy <- if (length(near) > 0) {
    paste0("Did you mean ", paste(dQuote(near, FALSE), collapse = " or "), "?")
  } else {
    "See nprof::summary(p) for what was sampled."
  }
  abort("unknown", "The profile has no ", what, " ", dQuote(name, FALSE), ". ", remedy)
}

# Unlike basename(), takes a path of any length, from any system.
base_name <- function(path) sub("^.*[/\\\\]", "", valid_text(path))

is_file <- function(files, name) {
  !is.na(files) & (files == name | endsWith(files, paste0("/", name)))
}

is_sampled <- function(p) tabulate(node_functions(p), nrow(p$functions)) > 0

worker_pids <- function(p) p$processes$pid[p$processes$status != "main"]

# Which functions go by `name`: as it is printed, as a full symbol, or as `package::name`.
is_called <- function(functions, name) {
  qualified <- paste0(functions$package, "::", functions$name)
  functions$name == name | functions$symbol %in% name | qualified == name
}

#' Which rows of `view$functions` the user means
#' @param p The profile before folding, to tell a hidden function from an unknown one.
#' @noRd
find_functions <- function(view, names, p = view, what = "function", others = character()) {
  sampled <- is_sampled(view)
  found <- logical(length(sampled))
  for (name in valid_text(names)) {
    called <- is_called(view$functions, name)
    if (!any(called & sampled)) {
      if (any(which(called) %in% node_functions(p))) {
        abort(
          "unknown", dQuote(inline_name(name), FALSE), " is folded into its callers. ",
          "Use `frames = \"all\"` to see it."
        )
      }
      abort_unknown(what, name, c(view$functions$name[sampled], others))
    }
    found <- found | called
  }
  found
}
