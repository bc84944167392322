# OpenMP threads, and C that calls back into R.
library(data.table)
setDTthreads(2)
set.seed(1)
rows <- data.table(k = sample(2e5, 6e6, TRUE), g = sample(letters, 6e6, TRUE), v = runif(6e6))
totals <- quote(rows[, .(s = sum(v), m = median(v)), keyby = .(k, g)])
tails <- quote(rows[g == "a", .(q = quantile(v, 0.9)), by = k %/% 50L])
job <- function() c(eval(totals), eval(tails))
