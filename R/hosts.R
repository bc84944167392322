# Keeps apart the processes of different hosts that have the same id, as those in containers do.

# Above any of Linux's ids, and round, so that the id can still be read.
pid_shift_step <- 10000000L
# As many as fit in an integer.
pid_shifts_max <- 200L

# For each of some `processes` tables, what to add to its ids so that no earlier table has one of
# them on another host.
pid_shifts <- function(tables) {
  shifts <- integer(length(tables))
  taken <- tables[[1]]
  for (i in seq_along(tables)[-1]) {
    table <- tables[[i]]
    clashes <- function(shift) {
      other <- taken$host[match(table$pid, taken$pid - shift, incomparables = NA)]
      any(other != table$host, na.rm = TRUE)
    }
    shifts[[i]] <- Find(Negate(clashes), pid_shift_step * 0:pid_shifts_max, nomatch = 0L)
    table$pid <- table$pid + shifts[[i]]
    taken <- bind_rows(list(taken, table))
  }
  shifts
}

shift_pids <- function(p, shift) {
  p$processes$pid <- p$processes$pid + shift
  p$threads$pid <- p$threads$pid + shift
  p$threads$thread <- p$threads$thread + shift
  p
}
