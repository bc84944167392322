test_that("self sums to the CPU time, however it is grouped", {
  for (seed in 1:5) {
    p <- random_profile(seed)
    for (by in c("function", "own", "line", "library", "kind", "region", "thread", "process")) {
      for (frames in c("user", "all")) {
        rows <- nprof::summary(p, by, frames)
        sums <- colSums(rows[c("self", "samples", "alloc", "peak")])
        expect_equal(unname(sums), unname(colSums(p$stacks[c("cpu", "samples", "alloc", "peak")])))
        expect_true(all(rows$self <= rows$total + 1e-9, rows$total_pct <= 100 + 1e-9))
        expect_false(is.unsorted(-rows$self))
      }
    }
  }
})

test_that("totals agree with sums over the data frame", {
  key <- function(rows, columns) do.call(paste, as.list(rows)[columns])
  for (seed in 1:5) {
    p <- random_profile(seed)
    frames <- as.data.frame(p)
    for (by in list("function" = c("name", "library"), kind = "kind")) {
      rows <- nprof::summary(p, if (length(by) == 1) by else "function")
      once <- !duplicated(paste(frames$stack, key(frames, by)))
      sums <- rowsum(with(frames, cbind(cpu * leaf, cpu * once, wait * once)), key(frames, by))
      expect_equal(unname(sums[key(rows, by), ]), cbind(rows$self, rows$total, rows$wait))
    }
  }
})

test_that("it is base's method, and has the promised columns", {
  p <- text_profile("f[a] > f[b] > f[a]" = 1, "f[a] > <wait>" = 2)
  rows <- evalq(summary(p, by = "function"), list(p = p), baseenv())
  expect_named(rows, c(
    "name", "kind", "library", "file", "self", "total", "wait", "self_pct", "total_pct", "samples"
  ))
  expect_equal(rows$library, c("a", "b", NA))
  expect_equal(rows$total, c(1, 1, 0))
  expect_equal(rows$wait, c(2, 0, 2))
  expect_snapshot(show_error(nprof::summary(p, by = "file")))
})

test_that("a line has the time of its primitives, but not of markers or other functions", {
  p <- text_profile(
    "f@a.R:1 > sum/primitive" = 8, "f@a.R:1 > <GC>" = 4, "f@a.R:2 > g > sum/primitive" = 2,
    "f@a.R:2" = 1
  )
  rows <- nprof::summary(p, "line")
  expect_equal(paste(rows$name, rows$line), c("f 1", "<GC> NA", "sum NA", "f 2", "g NA"))
  expect_equal(rows$total, c(12, 4, 2, 3, 2))
})

test_that("regions nest, recurse, and are listed though never sampled", {
  p <- text_profile(
    "outer/region > f > inner/region > inner/region > g" = 4, "outer/region > f" = 2, "outer" = 1,
    "outer/region > <wait>" = 2,
    parts = list(regions = list(name = c("outer", "inner", "brief"), entries = c(2, 8, 5)))
  )
  rows <- nprof::summary(p, "region")
  expect_equal(column_by(rows, "self"), c(inner = 4, outer = 2, "<outside regions>" = 1, brief = 0))
  expect_equal(rows$total, c(4, 6, 1, 0))
  expect_equal(rows$entries, c(8, 2, NA, 5))
  expect_equal(rows$mean, c(0.5, 4, NA, 0))
})

test_that("threads and processes are listed, a lost worker too", {
  p <- text_profile(a = 1, b = 2, c = 4, thread = 1:3, parts = list(
    threads = list(pid = c(100L, 100L, 102L)),
    processes = list(
      pid = c(100L, 102L, 9L), host = rep("h", 3), status = c("main", "worker", "missing")
    )
  ))
  threads <- nprof::summary(p, "thread")
  processes <- nprof::summary(p, "process")
  expect_equal(column_by(threads, "self", "thread"), c("102" = 4, "101" = 2, "100" = 1))
  expect_equal(column_by(processes, "self", "status"), c(worker = 4, main = 3, missing = 0))
})

test_that("a summary prints with units, and once reshaped as any data frame", {
  p <- gibbs_profile()
  expect_snapshot({
    print(nprof::summary(p), n = 3)
    nprof::summary(p, "own")
    nprof::summary(p, "library")
    nprof::summary(p)[1:2, c("name", "self")]
    nprof::summary(new_profile())
  })
})
