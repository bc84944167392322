# Reading a profile's timeline.

# The seconds that the timeline covers.
span_seconds <- function(p) {
  max(0, p$info$elapsed, p$timeline$time + p$timeline$duration, na.rm = TRUE)
}

# One thread's rows in the order that they happened, with no overlap. A sample that lies inside a
# wait is left out: the thread woke for a moment, or the wait's start was reckoned too far back.
in_turn <- function(rows) {
  rows <- take_rows(rows, order(rows$time, -rows$duration))
  end <- rows$time + rows$duration
  rows <- take_rows(rows, which(end > c(-Inf, cummax(end))[seq_along(end)]))
  end <- rows$time + rows$duration
  rows$time <- pmax(rows$time, c(-Inf, end)[seq_along(end)])
  rows$duration <- end - rows$time
  rows
}
