plot_types <- c("flame", "graph", "timeline")

local_device <- function(path = NULL, ..., env = parent.frame()) {
  grDevices::pdf(path, ...)
  device <- grDevices::dev.cur()
  withr::defer(grDevices::dev.off(device), env)
}

# What plot() puts on a page: its `text`, and the width and colour of its `boxes`.
drawn <- function(..., inches = 7) {
  path <- withr::local_tempfile()
  local({
    local_device(path, inches, inches, compress = FALSE, useKerning = FALSE)
    plot(...)
  })
  lines <- iconv(readLines(path, warn = FALSE), "latin1", "UTF-8")
  is_box <- grepl(" re( [fB])?$", lines)
  is_fill <- grepl(" scn$", lines)
  fill <- lines[is_fill][cumsum(is_fill)[is_box]]
  rgb <- matrix(as.numeric(captures(fill, "^(\\S+) (\\S+) (\\S+)")), ncol = 3)
  list(
    text = gsub("\\\\(.)", "\\1", captures(lines, "Tm \\((.*)\\) Tj$")[, 1]),
    boxes = data.frame(
      width = as.numeric(captures(lines[is_box], "(\\S+) \\S+ re")), colour = grDevices::rgb(rgb)
    )
  )
}

test_that("a flame graph's boxes are as wide as their shares, and coloured by kind", {
  p <- text_profile("main* > solve/native" = 3, "main* > lm" = 1, alloc = c(1e6, 9e6))
  page <- drawn(p)
  expect_true(all(c("4.0 s of CPU time", "main  100%", "solve  75%", "lm  25%") %in% page$text))
  width <- function(kind) {
    max(page$boxes$width[page$boxes$colour == kind_colours$light[kind_colours$kind == kind]])
  }
  expect_equal(c(width("native"), width("R")) / width("own R"), c(0.75, 0.25), tolerance = 0.01)
  expect_true(all(c("10 MB of memory allocated", "lm  90%") %in% drawn(p, weight = "alloc")$text))
})

test_that("a deep chain shares a box, and own code keeps its own", {
  path <- paste(c("main*", paste0("f", 1:100), "mine*", "leaf"), collapse = " > ")
  text <- drawn(text_profile(stats::setNames(1, path)))$text
  expect_true(all(c("f1 > f2 > (97 more) > f100  100%", "mine  100%", "leaf  100%") %in% text))
})

test_that("a long name loses its scopes before its end", {
  local_device()
  name <- "lme4::merPredD::updateL"
  fitted <- fit_text(rep(name, 3), c(2, 1.1, 0.55))
  expect_identical(fitted, c(name, "..merPredD::updateL", "..updateL"))
})

test_that("a call graph counts recursion once, and bridges what it leaves out", {
  p <- text_profile("a > b > a > b > c" = 3, "a > eval > d" = 1)
  graph <- select_graph(rank_graph(profile_view(p), "cpu", 4), "cpu")
  name <- graph$nodes$name
  expect_equal(graph$nodes$total[match(c("a", "b", "c", "d"), name)], c(1, 0.75, 0.75, 0.25))
  edges <- with(graph$edges, paste(name[from], name[to], share, indirect))
  expect_setequal(edges, c("a b 0.75 FALSE", "b a 0.75 FALSE", "b c 0.75 FALSE", "a d 0.25 TRUE"))
  expect_true(all(c("c", "75% self", "25%") %in% drawn(p, "graph")$text))
})

test_that("nothing in a laid-out graph overlaps, and every edge steps down a layer at a time", {
  local_device()
  for (seed in 1:10) {
    ranked <- rank_graph(profile_view(random_profile(seed), "all"), "cpu", 30)
    graph <- measure_graph(select_graph(ranked, "cpu"))
    layout <- c(graph$layout, list(x = arrange_graph(graph$layout, graph$width)))
    sorted <- order(layout$layer, layout$x)
    left <- (layout$x - layout$width / 2)[sorted]
    right <- (layout$x + layout$width / 2)[sorted]
    expect_true(all(left[-1] > utils::head(right, -1) | diff(layout$layer[sorted]) > 0))
    expect_true(min(left) >= 0 && max(right) <= graph$width)
    expect_setequal(unlist(lapply(layout$routes, function(route) diff(layout$layer[route]))), 1)
  }
})

test_that("a tree is laid out with no crossings", {
  from <- c(1L, 1L, 3L, 2L, 3L, 2L)
  edges <- list(from = from, to = 2:7, share = 1:6 / 9, label_width = rep(1, 6))
  x <- arrange_graph(layer_graph(list(width = rep(1, 7), depth = 1:7), edges), 9)
  expect_true(all(outer(x[c(5, 7)], x[c(4, 6)], "<") == (x[[2]] < x[[3]])))
})

test_that("a timeline has a lane for each thread", {
  p <- text_profile("f > g" = 1, "f > <wait>" = 2, "work" = 1, thread = c(1, 1, 2))
  text <- drawn(p, "timeline")$text
  titles <- c("R 100 (main): 1.0 s CPU, 2.0 s waiting", "R 101: 1.0 s CPU")
  expect_true(all(c(titles, "f  3.0 s") %in% text))
  expect_false("R 101: 1.0 s CPU" %in% drawn(p, "timeline", weight = "wait")$text)
  rows <- list(stack = 1:2, time = c(0, 3), duration = c(2, 1))
  expect_identical(column_stacks(rows, 5, 5, pause = 0), c(1L, 1L, NA, 2L, NA))
  expect_identical(column_stacks(rows, 5, 5, pause = 2), c(1L, 1L, 1L, 2L, NA))
})

test_that("a sample inside a wait does not hide the rest of it", {
  rows <- list(stack = 1:3, time = c(0, 0.2, 5), duration = c(3, 0.2, 1))
  expect_identical(column_stacks(rows, 6, 6, pause = 0), c(1L, 1L, 1L, NA, NA, 3L))
})

test_that("only the session's first thread is called main", {
  p <- read_profile(test_path("fixtures", "format-1.rds"))
  expect_identical(thread_titles(p), c("R 100 (main)", "R 101", "R 102 (worker)"))
})

test_that("a comparison lays two trees over each other, across a rebuild", {
  comparison <- compare_profiles(
    text_profile("main > fit/native[sourceCpp_2.so]" = 4, "main > gone" = 1, "main > same" = 1),
    text_profile("main > same" = 1.01, "main > fit/native[sourceCpp_3.so]" = 2, "new" = 1)
  )
  tree <- comparison_tree(comparison)
  rows <- match(c("main", "fit", "gone", "same", "new"), tree$name)
  expect_equal(tree$before[rows], c(6, 4, 1, 1, 0))
  expect_equal(tree$after[rows], c(3.01, 2, 0, 1.01, 1))
  expect_identical(tree$parent[rows], c(0L, rep(rows[[1]], 3), 0L))

  page <- drawn(comparison)
  expect_true(all(c("fit  -2.0 s", "same  +10 ms") %in% page$text))
  boxes <- utils::tail(page$boxes$colour, nrow(tree))[rows]
  expect_identical(boxes[3:5], unname(change_colours$light))
})

test_that("plotting leaves par() and the random stream alone, and takes its turn in a layout", {
  withr::local_seed(1)
  seed <- .Random.seed
  local_device()
  plot(1:10, log = "y")
  before <- graphics::par(no.readonly = TRUE)
  for (type in plot_types) plot(random_profile(1), type)
  expect_equal(graphics::par(no.readonly = TRUE), before)
  expect_identical(.Random.seed, seed)
  graphics::par(mfrow = c(2, 2))
  for (type in plot_types) plot(random_profile(1), type)
  expect_identical(graphics::par("mfg"), c(2L, 1L, 2L, 2L))
})

test_that("empty, odd and hostile profiles plot on a page of any size", {
  flat <- text_profile(stats::setNames(rep(1, 800), paste0("f", 1:800)), thread = 1:40)
  profiles <- list(
    new_profile(), text_profile(f = 1), text_profile("<wait>" = 1), hostile_profile(), flat,
    random_profile(1)
  )
  for (inches in c(0.5, 7)) {
    local_device(NULL, inches, inches)
    for (p in profiles) {
      for (type in plot_types) expect_silent(plot(p, type))
      expect_silent(plot(compare_profiles(p, new_profile())))
    }
  }
  expect_true("Nothing was recorded." %in% drawn(new_profile())$text)
})

test_that("bad arguments are refused", {
  p <- text_profile(f = 1)
  expect_error(plot(p, "pie"), "`type`", class = "nprof_error_argument")
  expect_error(plot(p, weight = "alloc"), "memory = TRUE", class = "nprof_error_argument")
  expect_error(plot(random_profile(1), "timeline", "peak"), class = "nprof_error_argument")
})
