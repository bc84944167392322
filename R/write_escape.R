# Keeps names whole in text formats.

# Where a format has no quoting, a character that would break it is written as R prints the
# unprintable, `<U+003B>`. Backslashes and percent signs, the usual escapes, abound in R's names.
escape_pattern <- "<U\\+00[0-9A-F]{2}>"

#' @param special A regular expression for characters up to U+00FF to escape, besides controls.
#' @noRd
escape_text <- function(text, special) {
  pattern <- paste0("[\\x01-\\x1f\\x7f]|<(?=U\\+00)|", special)
  replace_matches(valid_text(text), pattern, function(found) {
    sprintf("<U+%04X>", utf8ToInt(paste(found, collapse = "")))
  })
}

unescape_text <- function(text) {
  replace_matches(text, paste0("(?!<U\\+0000)", escape_pattern), function(found) {
    intToUtf8(strtoi(substr(found, 4, 7), 16L), multiple = TRUE)
  })
}

replace_matches <- function(text, pattern, replace) {
  has <- grepl(pattern, text, perl = TRUE)
  matches <- gregexpr(pattern, text[has], perl = TRUE)
  regmatches(text[has], matches) <- lapply(regmatches(text[has], matches), replace)
  text
}

# summaryRprof() splits names at spaces, so Rprof files get this look-alike.
no_break_space <- "\u00a0"

json_strings <- function(text) {
  escaped <- replace_matches(valid_text(text), "[\\x01-\\x1f\"\\\\]", function(found) {
    sprintf("\\u%04x", utf8ToInt(paste(found, collapse = "")))
  })
  paste0("\"", escaped, "\"", recycle0 = TRUE)
}
