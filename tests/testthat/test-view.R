test_that("plumbing folds into its caller, and equal stacks merge", {
  p <- text_profile("a > x~ > b" = 1, "a > y~ > b" = 2, "a > x~" = 4, "x~ > y~" = 8)
  view <- profile_view(p)
  expect_equal(stack_seconds(view), c("a > b" = 3, a = 4, "<top level>" = 8))
  expect_equal(view$timeline$stack, c(1, 1, 2, 3))
  expect_equal(nrow(view$nodes), 3)
  expect_equal(stack_seconds(profile_view(p, "all")), stack_seconds(p))
})

test_that("a view is valid, stable, and keeps every stack's visible frames", {
  for (seed in 1:10) {
    p <- random_profile(seed)
    view <- check_profile(profile_view(p))
    visible <- lapply(stack_frames(p), function(x) x[!p$frames$plumbing[x]])
    kept <- lengths(visible) > 0
    expect_equal(stack_frames(view)[view$timeline$stack][kept], visible[kept])
    expect_equal(colSums(view$stacks[measures]), colSums(p$stacks[measures]))
    expect_false(anyDuplicated(view$nodes) || anyDuplicated(view$stacks[c("node", "thread")]))
    expect_identical(profile_view(view), view)
  }
})

test_that("`own` takes packages and paths", {
  p <- text_profile(stats::setNames(1, paste(
    "main@/home/job.R:1*", "fit[pkg]", "glue/native[pkg.so]@/pkg/src/RcppExports.cpp:1~",
    "solve/native[pkg.so]@/pkg/src/solve.cpp:1", "dot/native[pkg.so]@/lib/arma/include/dot.h:1^~",
    "<GC>",
    sep = " > "
  )))
  own <- function(own) with(as.data.frame(p, own = own), name[own])
  expect_equal(own(NULL), "main")
  expect_equal(own(character()), character())
  expect_equal(own("pkg"), c("fit", "solve"))
  expect_equal(own("arma"), "dot")
  expect_equal(own(c("/home/", "solve.cpp")), c("main", "solve"))
  expect_equal(own("/lib/arma"), "dot")
  expect_error(own("/ho"), class = "nprof_error_unknown")
  expect_error(own("pgk2"), class = "nprof_error_unknown")
  expect_error(own(NA), class = "nprof_error_argument")
  expect_error(profile_view(p, "none"), class = "nprof_error_argument")
})

test_that("a package's own headers are own, wherever it keeps them", {
  p <- text_profile(stats::setNames(1, paste(
    "a/native[pkg.so]@/pkg/src/include/a.h:1", "b/native[pkg.so]@/pkg/inst/include/b.h:1",
    "c/native[pkg.so]@/lib/arma/include/c.h:1", "d/native[pkg.so]@/pkg/inst/pkg_RcppExports.h:1",
    sep = " > "
  )))
  expect_equal(as.data.frame(p, own = "pkg")$own, c(TRUE, TRUE, FALSE, FALSE))
})

test_that("a tree 50,000 deep is read like any other", {
  depth <- 50000L
  p <- text_profile("a@a.R:1* > b > c~" = 1)
  p$nodes <- data.frame(parent = seq_len(depth) - 1L, frame = rep_len(1:3, depth))
  p$stacks$node <- depth
  expect_equal(column_by(nprof::summary(p), "total"), c(b = 1, a = 1))
  expect_equal(max(call_tree(p, frames = "all")$depth), depth)
  expect_lte(max(nchar(read_every_way(p, "a"))), 80)
})
