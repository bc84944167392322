# The colours of the kinds of code, for plots and the page.

# Own code is warm and strong, and the rest is cool or grey, so that it stands out. Neighbours in
# hue differ in lightness, which every kind of colour blindness preserves. Text is black on `light`
# and white on `dark`.
kind_colours <- list2DF(list(
  kind = c("own R", "own native", "R", "primitive", "native", "region", "marker"),
  label = c("your R", "your native", "R", "R primitive", "native", "region", "GC, copy, wait, gap"),
  light = c("#FBD55B", "#F28E3C", "#A9D1F2", "#DDEBF7", "#62B5A5", "#B08FD8", "#C4C4C4"),
  dark = c("#8F7000", "#B8430A", "#2F6CAB", "#27405C", "#14705F", "#7B4FA8", "#595959")
))

# For differences: less time than before, no change, and more.
change_colours <- list(
  light = c(less = "#5A9FDB", same = "#EBEBEB", more = "#EE6F4B"),
  dark = c(less = "#2166AC", same = "#454545", more = "#B8351A")
)

#' The rows of `kind_colours` for functions
#' @param kind,own Each function's kind, and whether it is the user's own code.
#' @noRd
kind_rows <- function(kind, own) {
  own <- own & kind %in% c("R", "native")
  match(ifelse(own, paste("own", kind), kind), kind_colours$kind)
}
