# Files, tools and awkward names for the tests of formats and plots.

hostile_names <- c(
  "say \"hi\" \"there\"", "two\nlines\r", "a;b", "</script><!--", "back\\slash\\", " padded ",
  "# hash 12", "(3) caf\u00e9 \u4e2d\U0001F600", "<U+003B>", "no\u00a0break", "%s %*% &amp; \\N\t",
  paste0("apply<", strrep("Mat<double, 3>, ", 1300), ">")
)

# One second in each of `hostile_names`, all called by `main`.
hostile_profile <- function() {
  stacks <- paste0("main@a.R:1* > f", seq_along(hostile_names), "/native[a.so]@b.c:2")
  p <- text_profile(stats::setNames(rep(1, length(stacks)), stacks))
  p$functions$name[-1] <- hostile_names
  p$frames$file[-1] <- p$functions$file[-1] <- "odd \"dir\"\n/b.c"
  p$threads$name <- "\"\n"
  p
}

# A file with these bytes or lines, for the length of the calling test.
local_bytes <- function(content, fileext = "", env = parent.frame()) {
  path <- withr::local_tempfile(fileext = fileext, .local_envir = env)
  if (is.character(content)) content <- charToRaw(enc2utf8(paste0(content, "\n", collapse = "")))
  writeBin(content, path)
  path
}

read_bytes <- function(content, ...) read_profile(local_bytes(content), ...)

file_bytes <- function(path) readBin(path, "raw", file.size(path))

local_export <- function(p, extension, ..., env = parent.frame()) {
  write_profile(p, withr::local_tempfile(fileext = extension, .local_envir = env), ...)
}

# Sums of one column of function_totals(), by name, leaving out zeros.
by_name <- function(p, column, frames = "user") {
  view <- profile_view(p, frames)
  totals <- function_totals(view)
  sum_by(totals[[column]], view$functions$name[totals$fn])
}

sum_by <- function(values, names) {
  sums <- vapply(split(values, names), sum, 0)
  sums[sums > 0]
}

# A random profile in which no two functions share a name, since most tools know only names.
exchange_profile <- function(seed) {
  p <- random_profile(seed)
  p$functions$name[p$functions$library %in% "other"] <- "other_fit"
  p$functions$name[p$functions$kind == "region" & p$functions$name == "solve"] <- "solving"
  p
}

# The lines that a tool prints. It must succeed with no complaint.
run_tool <- function(tool, ...) {
  testthat::skip_if(!nzchar(Sys.which(tool)), paste(tool, "is not installed"))
  result <- processx::run(tool, c(...), timeout = 60, encoding = "UTF-8")
  testthat::expect_identical(result$stderr, "")
  strsplit(result$stdout, "\n", fixed = TRUE)[[1]]
}

# The groups of `pattern` in the lines that match it, as a matrix.
captures <- function(lines, pattern) {
  do.call(rbind, regmatches(lines, regexec(pattern, lines, perl = TRUE)))[, -1, drop = FALSE]
}
