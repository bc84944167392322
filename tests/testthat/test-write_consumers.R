# Each export is read by the tool that it is for.

pprof <- function(path, ...) run_tool(Sys.getenv("NPROF_PPROF", "pprof"), ..., path)

pprof_top <- function(path, type, unit, ...) {
  lines <- pprof(
    path, "-top", "-nodefraction=0", paste0("-sample_index=", type), paste0("-unit=", unit), ...
  )
  rows <- captures(lines, "^ *([0-9.]+)\\w* +\\S+% +\\S+% +([0-9.]+)\\w* +\\S+% +(.*)$")
  names <- sub(" \\((partial-)?inline\\)$", "", rows[, 3])
  list(self = sum_by(as.numeric(rows[, 1]), names), total = sum_by(as.numeric(rows[, 2]), names))
}

test_that("pprof gives the same totals of every measure", {
  p <- exchange_profile(1)
  path <- local_export(p, ".pb.gz", frames = "all")
  units <- c(samples = "count", cpu = "ms", wait = "ms", alloc = "B", peak = "B")
  for (type in names(units)) {
    top <- pprof_top(path, type, units[[type]])
    scale <- if (units[[type]] == "ms") 1000 else 1
    expect_equal(top$self, scale * by_name(p, paste0("self_", type), "all"))
    expect_equal(top$total, scale * by_name(p, paste0("total_", type), "all"))
  }
})

test_that("pprof sees lines, inlining and threads", {
  p <- text_profile(
    "f/native[a.so]@a.c:1 > g/native[a.so]@a.h:5^ > h/native[a.so]@a.h:9^" = 0.003,
    "f/native[a.so]@a.c:1 > g/native[a.so]@a.h:6^ > k/native[b.so]" = 0.002,
    thread = 1:2
  )
  path <- local_export(p, ".pb.gz")
  expect_equal(pprof_top(path, "cpu", "ms", "-lines")$total[c("g a.h:5", "g a.h:6")], c(3, 2),
    ignore_attr = TRUE
  )
  expect_equal(pprof_top(path, "cpu", "ms", "-noinlines")$self, c(f = 3, k = 2))
  expect_equal(pprof_top(path, "cpu", "ms", "-tagfocus=thread=^101$")$self, c(k = 2))
})

test_that("pprof shows any name", {
  text <- paste(pprof(local_export(hostile_profile(), ".pb.gz"), "-raw"), collapse = "\n")
  for (name in hostile_names) expect_true(grepl(name, text, fixed = TRUE))
  expect_match(pprof(local_export(new_profile(), ".pb.gz"), "-raw"), "cpu/nanoseconds", all = FALSE)
})

test_that("callgrind_annotate gives the same totals", {
  annotate <- function(p, ...) {
    lines <- run_tool(
      "callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no", "--show=CPU_us", ...,
      local_export(p, ".callgrind")
    )
    rows <- captures(lines, "^ *([0-9,]+) +[^ ].*?:(.*?)(?: \\[[^]]*\\])?$")
    sum_by(as.numeric(gsub(",", "", rows[, 1])) / 1e6, rows[, 2])
  }
  p <- exchange_profile(2)
  expect_equal(annotate(p), by_name(p, "self_cpu"))
  totals <- annotate(p, "--inclusive=yes")
  expect_equal(totals[["<all>"]], sum(p$stacks$cpu))
  expect_equal(totals[names(totals) != "<all>"], by_name(p, "total_cpu"))
  names <- unescape_text(names(annotate(hostile_profile())))
  expect_setequal(names, hostile_names)
})

test_that("summaryRprof() gives the same totals, by function and by line", {
  p <- exchange_profile(3)
  path <- local_export(p, ".Rprof")
  peer <- utils::summaryRprof(path)
  names <- gsub("\u00a0", " ", gsub("\"", "", `Encoding<-`(rownames(peer$by.total), "UTF-8")))
  expect_equal(peer$sampling.time, sum(p$stacks$cpu))
  expect_equal(sum_by(peer$by.total$self.time, names), by_name(p, "self_cpu"))
  expect_equal(sum_by(peer$by.total$total.time, names), by_name(p, "total_cpu"))

  p <- text_profile("f@a.R:1 > g/native@b.c:5" = 0.3, "f@a.R:1" = 0.2, "f@a.R:2 > sum" = 0.1)
  lines <- utils::summaryRprof(local_export(p, ".Rprof"), lines = "show")$by.line
  expect_equal(lines[c("a.R#1", "a.R#2", "b.c#5"), "total.time"], c(0.5, 0.1, 0.3))

  hostile <- utils::summaryRprof(local_export(hostile_profile(), ".Rprof"))
  expect_equal(hostile$by.self$self.time, rep(1, length(hostile_names)))
})

test_that("profvis gives the same stacks and lines", {
  skip_if_not_installed("profvis")
  source <- local_bytes(c("f <- function() {", "  g()", "}"), ".R")
  p <- hostile_profile()
  p$stacks$samples[] <- 2
  p$frames$file[[1]] <- source
  p$frames$line[[1]] <- 2L
  parsed <- profvis::parse_rprof(local_export(p, ".Rprof"))
  roots <- parsed$prof[parsed$prof$depth == 1, ]
  expect_equal(nrow(roots) * parsed$interval / 1000, sum(p$stacks$cpu))
  # profvis gives a call the line that it was made from.
  calls <- parsed$prof[parsed$prof$depth == 2, ]
  expect_identical(as.integer(unique(calls$linenum)), 2L) # its type varies with the version
  leaves <- `Encoding<-`(calls$label, "UTF-8")
  expect_identical(unescape_text(gsub("\u00a0", " ", leaves)), rep(hostile_names, each = 2))
})

test_that("speedscope files meet its schema and give the same totals", {
  modules <- Sys.getenv("NPROF_NODE_MODULES")
  skip_if(!dir.exists(file.path(modules, "speedscope")), "speedscope is not installed")
  self_seconds <- function(p) {
    lines <- run_tool("node", test_path("speedscope.mjs"), modules, local_export(p, ".json"))
    names <- vapply(sub(".* ", "", lines), utils::URLdecode, "")
    sum_by(as.numeric(sub(" .*", "", lines)), `Encoding<-`(names, "UTF-8"))
  }
  for (p in list(exchange_profile(4), hostile_profile())) {
    expect_equal(self_seconds(p), by_name(p, "self_cpu"))
  }
  expect_length(self_seconds(new_profile()), 0)
})

test_that("dot draws the graph with its percentages, and any name", {
  svg <- function(p) run_tool("dot", "-Tsvg", local_export(p, ".dot"))
  texts <- captures(svg(text_profile("f > g" = 3, "f > h" = 0.5, "f" = 0.5)), "> ?([^<]+)</text>")
  expect_setequal(texts, c(
    "4.0 s of CPU time", "f", "100%, 12% self", "g", "75% self", "75%", "h", "12% self", "12%"
  ))
  drawn <- paste(svg(hostile_profile()), collapse = "\n")
  for (text in c("&lt;/script&gt;", "say &quot;hi&quot;", "back\\slash\\<", "&amp;amp; \\N")) {
    expect_match(drawn, text, fixed = TRUE)
  }
  expect_identical(lengths(gregexpr("class=\"node\"", drawn)), length(hostile_names) + 1L)
  expect_match(svg(new_profile()), "No CPU time", all = FALSE)
})
