# Text for the console: safe, aligned, and with units.

valid_text <- function(x) iconv(enc2utf8(x), "UTF-8", "UTF-8", sub = "byte")

# One line with nothing that a terminal would obey.
printable <- function(x) {
  x <- valid_text(x)
  odd <- grep("[^ -~]", x, perl = TRUE)
  x[odd] <- gsub("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?", x[odd], perl = TRUE)
  x
}

text_width <- function(x) nchar(x, "width")

clip <- function(x, width) {
  long <- which(text_width(x) > width)
  x[long] <- paste0(strtrim(x[long], max(width - 3, 1)), "...")
  x
}
