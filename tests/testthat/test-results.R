test_that("a result with a row of NA prints as a data frame", {
  p <- gibbs_profile()
  results <- list(nprof::summary(p), call_tree(p), listing(p, "gibbs"), compare_profiles(p, p))
  for (result in results) {
    rows <- result[c(1, NA), ]
    expect_equal(capture.output(print(rows)), capture.output(print.data.frame(rows)))
  }
})
