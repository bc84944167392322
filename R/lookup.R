# Finding what the user named in a profile.

suggestions_max <- 5L
# Edit distance is quadratic, and a name may be many kilobytes long.
suggestion_chars_max <- 100L

abort_unknown <- function(what, name, known) {
  known <- unique(clip(printable(known[!is.na(known)]), suggestion_chars_max))
  name <- clip(printable(name), suggestion_chars_max)
  distance <- drop(utils::adist(name, known, ignore.case = TRUE))
  near <- distance <= max(1, nchar(name) / 3) | grepl(tolower(name), tolower(known), fixed = TRUE)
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
