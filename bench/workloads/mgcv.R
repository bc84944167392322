# Many short calls from R into C and LAPACK.
set.seed(1)
points <- mgcv::gamSim(1, n = 15000, dist = "binary", scale = 0.3, verbose = FALSE)
job <- function() mgcv::gam(y ~ s(x0) + s(x1) + s(x2) + s(x3), binomial, points, method = "REML")
