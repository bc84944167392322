function_paths <- function(view) lapply(stack_frames(view), function(x) view$frames$fn[x])

test_that("function totals and edges count each stack once", {
  for (seed in 1:10) {
    view <- profile_view(random_profile(seed))
    paths <- function_paths(view)
    over <- function(test, measure) sum(view$stacks[[measure]][vapply(paths, test, NA)])

    totals <- function_totals(view)
    expect_setequal(totals$fn, unlist(paths))
    expect_equal(totals$total_cpu, sapply(totals$fn, \(fn) over(\(x) fn %in% x, "cpu")))
    expect_equal(totals$self_alloc, sapply(totals$fn, \(fn) over(\(x) rev(x)[1] == fn, "alloc")))

    edges <- call_edges(view)
    calls <- function(x) paste(x[-length(x)], x[-1])
    named <- paste(edges$caller, edges$callee)
    expect_setequal(named, unlist(lapply(paths, calls)))
    expected <- vapply(named, \(edge) over(\(x) edge %in% calls(x), "samples"), 0)
    expect_equal(edges$total_samples, unname(expected))
  }
})

test_that("a function tree has a node for each prefix, or inverted for each suffix", {
  for (seed in 1:10) {
    view <- profile_view(random_profile(seed))
    for (inverted in c(FALSE, TRUE)) {
      paths <- lapply(function_paths(view), if (inverted) rev else identity)
      prefixes <- lapply(paths, \(x) Reduce(paste, as.character(x), accumulate = TRUE))
      expected <- tapply(rep(view$stacks$cpu, lengths(paths)), unlist(prefixes), sum)

      tree <- function_tree(view, inverted)
      path <- as.character(tree$fn)
      for (i in which(tree$parent > 0)) path[i] <- paste(path[tree$parent[i]], path[i])
      expect_equal(sort(path), sort(names(expected)))
      expect_equal(tree$total_cpu, as.vector(expected[path]))
      expect_equal(tree$depth, lengths(strsplit(path, " ")))
      expect_equal(sum(tree$self_cpu), sum(view$stacks$cpu))
    }
  }
})

test_that("pruning an inverted tree keeps every heavy node", {
  view <- profile_view(random_profile(1, stacks = 200))
  heavy <- function(tree) sort(tree$total_cpu[tree$total_cpu >= 0.03 * sum(view$stacks$cpu)])
  whole <- function_tree(view, TRUE)
  pruned <- function_tree(view, TRUE, min_share = 0.03)
  expect_lt(nrow(pruned), nrow(whole))
  expect_equal(heavy(pruned), heavy(whole))
})

test_that("C refuses indices that R did not check", {
  expect_error(.Call(C_tree_depths, c(0L, 2L)), "do not fit")
  expect_error(.Call(C_tree_depths, c(0, 1)), "do not fit")
  expect_error(.Call(C_tree_merge, 0:1, 1:2, 3L), "do not fit")
  expect_error(.Call(C_tree_merge, 0:1, 1L, 1L), "do not fit")
  expect_error(.Call(C_tree_paths, 0:1, NA_integer_), "do not fit")
  expect_error(.Call(C_tree_preorder, 0:1, c(1L, 1L)), "do not fit")
  expect_error(.Call(C_tree_totals, 0:1, 2L, list(1), c(1L, 5L), 2L), "do not fit")
  expect_error(.Call(C_group_sums, 1, 2L, 1L), "do not fit")
})
