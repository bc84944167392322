p <- text_profile(
  "main > fit[a] > fit[a] > fit[a] > solve" = 4, "main > fit[a]" = 2, "boot > glue~ > fit[b]" = 1
)

test_that("each call counts once for a sample", {
  expect_equal(column_by(callers(p, "fit"), "total"), c(main = 6, fit = 4, boot = 1))
  expect_equal(column_by(callers(p, "fit"), "self"), c(main = 2, fit = 0, boot = 1))
  expect_equal(column_by(callees(p, "fit"), "total"), c(fit = 4, solve = 4))
  expect_equal(callers(p, "b::fit")$name, "boot")
  expect_equal(callers(p, "b::fit", frames = "all")$name, "glue")
  expect_equal(nrow(callers(p, "main")), 0)
})

test_that("a name that is not there gets help", {
  expect_error(callers(p, "slove"), class = "nprof_error_unknown")
  expect_snapshot({
    show_error(callers(p, "slove"))
    show_error(callees(p, "nothing_like_it"))
    show_error(callers(p, "glue"))
    show_error(callers(p))
  })
})
