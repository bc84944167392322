# Reading a profile's timeline.

# The seconds that the timeline covers.
span_seconds <- function(p) {
  max(0, p$info$elapsed, p$timeline$time + p$timeline$duration, na.rm = TRUE)
}

# One thread's rows in the order that they happened. A wait's start is reckoned back from its end,
# so on a busy machine the last samples before it may seem to lie inside it.
in_turn <- function(rows) {
  rows <- take_rows(rows, order(rows$time + rows$duration))
  end <- rows$time + rows$duration
  rows$time <- cummax(rows$time)
  rows$duration <- end - rows$time
  rows
}
