library(testthat)
library(nprof)

test_check("nprof")
