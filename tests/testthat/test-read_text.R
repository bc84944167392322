rprof_sample <- c(
  "memory profiling: GC profiling: line profiling: sample.interval=20000",
  "#File 1: my fit.R",
  ":10:100:1000:0:1#7 \"inner\" 1#12 \"outer\" ",
  ":12:90:1500:3:\"<GC>\" 1#7 \"inner\" 1#12 \"outer\" ",
  ":12:190:1500:0:\"x[[\"a b\"]]\" \"[[\" \"gr\u00f6\u00dfe 2\" 1#13 \"outer\" ",
  ":12:190:1500:0:1#7 \"inner\" 1#12 \"outer\" "
)

test_that("an Rprof file gives its stacks, lines, memory and timeline", {
  p <- read_bytes(rprof_sample)
  expect_no_error(check_profile(p))
  expect_equal(unname(stack_seconds(p)), c(0.04, 0.02, 0.02))
  expect_identical(
    names(stack_seconds(p)),
    c("outer > inner", "outer > inner > <GC>", "outer > gr\u00f6\u00dfe 2 > [[ > x[[\"a b\"]]")
  )
  frames <- p$frames[stack_frames(p)[[2]], ]
  expect_identical(frames$line, c(12L, 7L, NA))
  expect_identical(frames$file, c("my fit.R", "my fit.R", NA))
  expect_identical(frames$own, c(TRUE, TRUE, FALSE))
  expect_identical(p$functions$kind[frames$fn], c("R", "R", "marker"))
  expect_identical(p$stacks$alloc, c(0, 2 * 8 + 500, 100 * 8))
  expect_identical(p$timeline$stack, c(1L, 2L, 3L, 1L))
  expect_equal(p$timeline$time, c(0, 0.02, 0.04, 0.06))
})

test_that("a file reads the same however it was saved", {
  for (lines in list(rprof_sample, c("main;a b 3", "main;caf\u00e9 1.5"))) {
    clean <- read_bytes(lines)
    bytes <- file_bytes(local_bytes(lines))
    expect_identical(read_bytes(paste0(lines, "\r")), clean)
    expect_identical(read_bytes(c(as.raw(c(0xEF, 0xBB, 0xBF)), bytes)), clean)
    expect_identical(read_bytes(c("", paste0(trimws(lines), "\n"))), clean)
    expect_identical(read_bytes(bytes[-length(bytes)]), clean)
    latin1 <- iconv(list(bytes), "UTF-8", "latin1", toRaw = TRUE)[[1]]
    expect_identical(read_bytes(latin1, encoding = "latin1"), clean)
    expect_true(all(validUTF8(read_bytes(latin1)$functions$name)))
    for (compressed in list(gzfile, bzfile, xzfile)) {
      path <- withr::local_tempfile(fileext = ".json")
      write_and_close(bytes, compressed(path))
      expect_identical(read_profile(path), clean)
    }
  }
})

test_that("appended runs keep their own intervals, files and heaps", {
  p <- read_bytes(c(
    "memory profiling: line profiling: sample.interval=10000", "#File 1: a.R", ":1:1:1:0:1#1 \"f\"",
    "memory profiling: line profiling: sample.interval=1000", "#File 1: b.R", ":9:9:9:0:1#1 \"f\" ",
    "sample.interval=500", "\"f\" "
  ))
  expect_identical(p$frames$file, c("a.R", "b.R", NA))
  expect_equal(p$stacks$cpu, c(0.01, 0.001, 0.0005))
  expect_identical(p$stacks$alloc, c(0, 0, 0))
})

test_that("a position outside any function belongs to the top level", {
  p <- read_bytes(c("line profiling: sample.interval=1000", "#File 1: ", "\"f\" 1#3 ", "1#4 "))
  expect_named(stack_seconds(p), c("<top level> > f", "<top level>"))
  expect_identical(p$frames$file, c(NA, "<console>", "<console>"))
})

test_that("the insides of tryCatch() are plumbing", {
  p <- read_bytes("f;tryCatch;tryCatchList;tryCatchOne;doTryCatch;g 1")
  expect_named(stack_seconds(profile_view(p)), "f > tryCatch > g")
})

test_that("a function that only forces a promise is not the user's", {
  p <- read_bytes(c(
    "line profiling: sample.interval=1000", "#File 1: job.R",
    "1#1 \"slow\" 1#5 \"paste\" 1#5 \"main\" ",
    "\"rnorm\" 1#5 \"paste\" 1#5 \"main\" ",
    "1#6 \"doTryCatch\" \"tryCatch\" 1#6 \"main\" ",
    "1#3 \"fib\" 1#3 \"fib\" 1#7 \"main\" "
  ))
  rows <- as.data.frame(p)
  expect_setequal(rows$name[rows$own], c("main", "slow", "fib"))
  expect_false("doTryCatch" %in% rows$name)
  own <- nprof::summary(p, by = "own")
  expect_equal(own$name[own$line == 5], "main")
  expect_equal(own$via[own$line == 5], "paste")
})

test_that("an Rprof file may be cut at any byte, and gains no false root", {
  bytes <- file_bytes(local_bytes(rprof_sample))
  first <- which(bytes == charToRaw("\n"))[[3]]
  for (size in first:length(bytes)) {
    p <- check_profile(read_bytes(bytes[seq_len(size)]))
    roots <- sub(" > .*", "", names(stack_seconds(p)))
    expect_true(all(roots %in% c("outer", "<truncated>")))
    expect_gte(sum(p$stacks$samples), sum(bytes[seq_len(size)] == charToRaw("\n")) - 2)
  }
  p <- read_bytes(charToRaw("sample.interval=1000\n\"f\" \"g\" \n\"f\" \"g"))
  expect_equal(stack_seconds(p), c("g > f" = 0.001, "<truncated> > f" = 0.001))
  expect_match(p$notes$text, "cut short")
})

test_that("Rprof's own output gives the figures of summaryRprof()", {
  path <- withr::local_tempfile()
  callr::r(timeout = 60, args = list(path), function(path) {
    code <- "fib <- function(n) if (n < 2) sum(runif(50)) else fib(n - 1) + fib(n - 2)"
    eval(parse(text = code, keep.source = TRUE))
    calls <- list(a = fib)
    Rprof(path, FALSE, 0.01, memory.profiling = TRUE, gc.profiling = TRUE, line.profiling = TRUE)
    while (length(readLines(path, warn = FALSE)) < 20) calls[["a"]](18)
    Rprof(NULL)
  })
  peer <- utils::summaryRprof(path)$by.total
  names <- sub("^\"(.*)\"$", "\\1", rownames(peer))
  p <- read_profile(path)
  expect_equal(by_name(p, "self_cpu", "all"), sum_by(peer$self.time, names))
  expect_equal(by_name(p, "total_cpu", "all"), sum_by(peer$total.time, names))
})

test_that("a long timeline is thinned without bias, and totals stay exact", {
  pairs <- 300000
  p <- read_bytes(c(charToRaw("sample.interval=1000\n"), rep(charToRaw("\"a\"\n\"b\"\n"), pairs)))
  expect_identical(p$stacks$samples, c(pairs, pairs))
  expect_lte(nrow(p$timeline), 500000)
  expect_equal(sum(p$timeline$duration), 2 * pairs / 1000)
  expect_lt(abs(mean(p$timeline$stack == 1) - 0.5), 5 * 0.5 / sqrt(nrow(p$timeline)))
})

test_that("folded stacks are summed and scaled", {
  lines <- c("# a comment", "main;fit 2", "main;operator new\t1.5", "main;fit 3", "main;<wait> 4")
  p <- read_bytes(lines, interval = 0.01)
  expect_equal(
    stack_seconds(p),
    c("main > fit" = 0.05, "main > operator new" = 0.015, "main > <wait>" = 0.04)
  )
  expect_equal(p$stacks$wait, c(0, 0, 0.04))
  expect_match(read_bytes(charToRaw("a;b 1\na;"))$notes$text, "cut short", all = FALSE)
})

test_that("a bad line is named, with the file and the cause", {
  expect_line <- function(content, line, cause) {
    path <- local_bytes(content)
    error <- expect_error(read_profile(path), cause, class = "nprof_error_read")
    expect_match(conditionMessage(error), paste0(path, "': line ", line, " "), fixed = TRUE)
  }
  header <- "sample.interval=1000"
  expect_line("sample.interval=0", 1, "interval")
  expect_line(c(header, "\"f\" ", "Error in f()"), 3, "not a sample")
  expect_line(c(header, "\"f"), 2, "closing quote")
  expect_line(c(header, "2#1 \"f\" "), 2, "#File")
  expect_line(c(header, "#File 4000000000: a.R"), 2, "numbered")
  expect_line(c(header, "#File 1: a.R", "1#99999999999 \"f\""), 3, "position")
  expect_line(c(header, ":1:2:\"f\""), 2, "memory")
  for (count in c("", "-1", "nan", "inf", "1e400", "1,5")) {
    expect_line(c("a 1", paste("a;b", count)), 2, "count")
  }
  expect_line("a 1\rb 2", 1, "carriage return")
  expect_line(iconv("a 1\n", "UTF-8", "UTF-16", toRaw = TRUE)[[1]], 1, "UTF-16")
  expect_line(rep(charToRaw("a"), 64e6 + 1), 1, "64 MB")
})
