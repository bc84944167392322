burn_line <- "while (proc.time()[[1]] < start + 0.2) sum(sqrt(1:1e4))"
start_line <- "start <- proc.time()[[1]]"

local_script <- function(..., envir = parent.frame()) {
  skip_unless_sampling()
  path <- file.path(withr::local_tempdir(.local_envir = envir), "job.R")
  writeLines(c(character(), ...), path, useBytes = TRUE)
  path
}

run_r <- function(program, args, ...) {
  processx::run(
    file.path(R.home("bin"), program), args, ...,
    env = c("current", R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = ""),
    error_on_status = FALSE, timeout = 120
  )
}

# Calls profile_script() as a shell would.
from_shell <- function(path, ..., output = sub("R$", "rds", path), stdin = NULL) {
  call <- as.call(list(quote(nprof::profile_script), path, ..., output = output))
  result <- run_r("Rscript", c("-e", deparse1(call)), stdin = stdin)
  c(result, list(p = if (file.exists(output) && endsWith(output, "rds")) read_profile(output)))
}

test_that("a script cannot tell that Rscript is not running it", {
  path <- local_script(
    "commandArgs()", "commandArgs(trailingOnly = TRUE)", "c(sys.nframe(), interactive())",
    "x <- 1; x; invisible(2)", ".Last.value", "NULL", "quote(a + b)", "factor('f')",
    "methods::setClass('A', list(x = 'numeric'))(x = 1)", "ls(all.names = TRUE)", "search()",
    "exists('.Random.seed')", "readLines('stdin')", "warning('careful')", "message('after')",
    "identical((function() parent.frame())(), globalenv())", ".Last <- function() cat('last\\n')"
  )
  input <- withr::local_tempfile(lines = "piped")
  args <- c("two words", "--n=3", "it's", "$HOME", "")
  plain <- run_r("Rscript", c(path, args), stdin = input)
  profiled <- from_shell(path, args, stdin = input)
  expect_match(plain$stdout, "--file=.*piped.*last")
  seen <- c("status", "stdout", "stderr")
  expect_identical(profiled[seen], plain[seen])
  expect_false(profiled$p$info$partial)
})

test_that("stacks start at the script's own lines, and sourced files have lines too", {
  helper <- local_script("helper <- function(start) {", burn_line, "}")
  path <- local_script(
    start_line, burn_line, sprintf("source(%s)", deparse(helper)), "helper(proc.time()[[1]])"
  )
  p <- profile_script(path)
  expect_identical(last_profile(), p)
  rows <- as.data.frame(p)
  roots <- rows[rows$depth == 1 & rows$file %in% normalizePath(path), ]
  expect_setequal(roots$name, "<top level>")
  expect_gt(min(tapply(roots$cpu, roots$line, sum)[c("2", "4")]), 0.15)
  expect_true(2L %in% rows$line[rows$name == "helper" & rows$file %in% normalizePath(helper)])
  expect_false(any(rows$library %in% c("nprof", "nprof.so")))
  expect_false(any(c("main", "run_Rmainloop") %in% as.data.frame(p, frames = "all")$name))
  expect_match(p$sources$text, "helper(proc.time()", fixed = TRUE, all = FALSE)
})

test_that("a script's memory and workers are recorded when asked for", {
  path <- local_script(
    "x <- numeric(1e7)", "burn <- function(start) {", burn_line, "}",
    "y <- parallel::mclapply(1:2, function(i) burn(proc.time()[[1]]), mc.cores = 2)"
  )
  p <- profile_script(path, memory = TRUE)
  expect_gt(sum(p$stacks$alloc), 7e7)
  expect_identical(sum(p$processes$status == "worker"), 2L)
  expect_gt(total_seconds(p, "burn"), 0.3)
  alone <- profile_script(path, workers = FALSE, interval = 0.01)
  expect_identical(list(alone$processes$status, alone$info$interval), list("main", 0.01))
})

test_that("the profile and the exit status survive every way of ending", {
  endings <- list(
    "stop('planned')" = 1L, "quit(status = 7)" = 7L, "base::q('no')" = 0L,
    "tools::pskill(Sys.getpid(), tools::SIGINT); Sys.sleep(60)" = 1L
  )
  for (ending in names(endings)) {
    result <- from_shell(local_script(start_line, burn_line, ending, "cat('too far')"))
    expect_identical(result$status, endings[[ending]], label = ending)
    expect_identical(result$stdout, "", label = ending)
    expect_identical(result$p$info$partial, endings[[ending]] != 0, label = ending)
    expect_gt(sum(result$p$stacks$cpu), 0.15, label = ending)
  }
})

test_that("a failure can be caught, and does not end an interactive session", {
  path <- local_script("quit(status = 3)")
  failure <- tryCatch(profile_script(path), nprof_error_script = identity)
  expect_identical(failure$status, 3L)
  expect_true(last_profile()$info$partial)
  input <- withr::local_tempfile(lines = c(
    sprintf("nprof::profile_script(%s)", deparse(path)),
    "cat('partial', nprof::last_profile()$info$partial)"
  ))
  result <- run_r("R", c("--interactive", "--no-save", "--no-readline"), stdin = input)
  expect_match(result$stderr, "ended with status 3")
  expect_match(result$stdout, "partial TRUE")
})

test_that("a script that is killed fails the shell's command", {
  result <- from_shell(local_script("tools::pskill(Sys.getpid(), tools::SIGKILL)"))
  expect_identical(result$status, 137L)
  expect_match(result$stderr, "It was killed")
})

test_that("files as people save them run, and `output` stays put if the script moves", {
  withr::local_dir(withr::local_tempdir())
  path <- local_script("\ufeff#!/usr/bin/env Rscript\r", "setwd(tempdir()); rm(list = ls())\r")
  expect_invisible(profile_script(path, output = "job.html"))
  expect_match(readLines("job.html", 1), "html", ignore.case = TRUE)
  expect_s3_class(profile_script(local_script()), "nprof_profile")
})

test_that("bad arguments are refused before the script runs", {
  mark <- withr::local_tempfile()
  line <- sprintf("file.create(%s)", deparse(mark))
  path <- local_script(line)
  expect_error(profile_script(path, output = "a.png"), "`output`", class = "nprof_error_argument")
  expect_error(profile_script(path, output = file.path(mark, "a.rds")), class = "nprof_error_write")
  expect_error(profile_script(path, args = 1), "`args`", class = "nprof_error_argument")
  expect_error(profile_script(path, interval = 0), "`interval`", class = "nprof_error_argument")
  expect_error(profile_script(mark), "no readable file", class = "nprof_error_argument")
  broken <- local_script(line, "1 +* 2")
  expect_error(profile_script(broken), "job.R:2", class = "nprof_error_syntax")
  expect_false(file.exists(mark))
})

test_that("a script cannot stop the profile that runs it, and is told whose it is", {
  path <- local_script("cat(tryCatch(nprof::profile_stop(), nprof_error = conditionMessage))")
  result <- from_shell(path)
  expect_match(result$stdout, "belongs to profile_script()", fixed = TRUE)
  expect_false(result$p$info$partial)
})
