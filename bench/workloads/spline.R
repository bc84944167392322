# Base R alone: Fortran, interpreted R and garbage collection.
set.seed(1)
x <- runif(2e5)
y <- sin(9 * x) + rnorm(2e5)
job <- function() for (i in 1:2) smooth.spline(x, y)
