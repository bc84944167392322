outline <- function(tree) paste0(strrep(".", tree$depth - 1), tree$name, tree$total)

p <- text_profile(
  "main > a@a.R:1 > leaf" = 10, "main > a@a.R:2" = 5, "main > b > a@a.R:1 > leaf" = 20,
  "main > b > rare" = 0.25, "other > leaf" = 2
)

test_that("calls come depth first, the heaviest first", {
  tree <- call_tree(p)
  expect_equal(outline(tree), c(
    "main35.25", ".b20.25", "..a20", "...leaf20", ".a15", "..leaf10", "other2", ".leaf2"
  ))
  expect_equal(tree$parent, c(0, 1, 2, 3, 1, 5, 0, 7))
  expect_true("rare" %in% call_tree(p, min_pct = 0)$name)
  expect_equal(nrow(call_tree(p, min_pct = 100)), 0)
})

test_that("a tree can be inverted and focused", {
  expect_equal(outline(call_tree(p, inverted = TRUE, min_pct = 30)), c(
    "leaf32", ".a30", "..b20", "...main20"
  ))
  expect_equal(outline(call_tree(p, "a")), c("a35", ".leaf30"))
  expect_equal(call_tree(p, "a")$total_pct[[1]], 100 * 35 / 37.25)
  expect_equal(outline(call_tree(p, "a", TRUE)), c("a35", ".b20", "..main20", ".main15"))
  expect_equal(outline(call_tree(p, "rare")), "rare0.25")
})

test_that("each row of a random tree follows its parent and holds its children", {
  for (seed in 1:10) {
    tree <- call_tree(random_profile(seed), min_pct = 0)
    rows <- seq_len(nrow(tree))
    last_above <- vapply(rows, \(i) max(0, which(rows < i & tree$depth < tree$depth[[i]])), 0)
    expect_equal(tree$parent, last_above)
    expect_equal(tree$total, tree$self + vapply(rows, \(i) sum(tree$total[tree$parent == i]), 0))
  }
})

test_that("it prints as a tree, and refuses bad arguments", {
  expect_snapshot(call_tree(gibbs_profile()))
  expect_error(call_tree(p, min_pct = 101), class = "nprof_error_argument")
  expect_error(call_tree(p, inverted = NA), class = "nprof_error_argument")
  expect_error(call_tree(p, focus = 1), class = "nprof_error_argument")
})
