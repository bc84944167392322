# Rscript dev/install-check.R LIBRARY: profiles a real job with the nprof in that library.

library(nprof, lib.loc = commandArgs(trailingOnly = TRUE))
stopifnot(system2("id", "-u", stdout = TRUE) != "0")

x <- seq(0, 1, length.out = 2e5)
y <- sin(9 * x) + rnorm(length(x))
used <- system.time(p <- nprof(for (i in 1:5) smooth.spline(x, y, all.knots = TRUE)), FALSE)
print(p)

rows <- as.data.frame(p)
fitting <- rows[rows$stack %in% rows$stack[rows$name == "smooth.spline"], ]
stopifnot(
  sum(fitting$cpu[fitting$leaf]) > 0.9 * sum(summary(p)$self),
  sum(summary(p)$self) > 0.5 * used[["user.self"]],
  any(fitting$kind == "native" & fitting$library %in% "stats.so"),
  file.size(write_profile(p, "a page.html")) > 0
)
