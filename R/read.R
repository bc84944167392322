# read_profile(): opens a file, tells its format and reads rds.

max_file_bytes <- 2e9
chunk_bytes <- 2^18

#' Read a profile from a file
#'
#' Reads a profile that [write_profile()] or [saveRDS()] saved, the output of [utils::Rprof()], or
#' folded stacks. The content tells the format, whatever the file is called. It may be compressed
#' with gzip, bzip2 or xz.
#'
#' @section Formats:
#' * **rds** holds a whole profile. Only plain data is accepted, so unlike with [readRDS()], a file
#'   from a stranger cannot run code.
#' * **Rprof** files may have line, memory and GC fields, and appended runs with other intervals.
#'   Functions are told apart by name alone, and source lines count as your own code.
#'   `alloc` is the growth of R's heap between samples, as in [utils::summaryRprof()]; there is no
#'   `peak`. A last line that was cut short is counted under `<truncated>`.
#' * **Folded** stacks are lines such as `main;fit;solve 12`, which `perf` scripts and many other
#'   profilers write. They record neither the interval nor the language: each count is taken as
#'   `interval` seconds, and each function as native. Lines that start with `"# "` are skipped.
#'
#' @section Limits and errors:
#' A file may hold 2 GB once decompressed, 64 MB in a line, and 50 million nodes in its call tree.
#' The timeline is thinned to 500,000 rows; totals stay exact. A file that cannot be read raises an
#' error of class `nprof_error_read`, which names the file, the line and the cause.
#'
#' @param path The file.
#' @param interval For folded stacks, the seconds that a count of 1 stands for. The default matches
#'   [write_profile()].
#' @param encoding The encoding of an Rprof or folded file, such as `"latin1"` for one that R 4.1
#'   wrote on Windows. Bytes that are not valid in it are shown as `<e9>`.
#' @return An [nprof_profile].
#' @export
#' @examples
#' read_profile(system.file("extdata", "example.rds", package = "nprof"))
#'
#' path <- tempfile()
#' writeLines(c("sample.interval=20000", '"qr" "lm.fit" "lm" ', '"model.frame" "lm" '), path)
#' summary(read_profile(path))
#' unlink(path)
read_profile <- function(path, interval = 0.001, encoding = "UTF-8") {
  check_string(path)
  check_number(interval, 1e-9, 3600)
  check_string(encoding)
  if (!is.null(first_problem(iconv("", encoding, "UTF-8")))) {
    abort_argument("encoding", "one of iconvlist()", encoding)
  }
  connection <- open_profile_file(path)
  on.exit(close(connection))
  next_chunk <- chunk_reader(connection, path)
  chunk <- next_chunk()
  format <- content_format(chunk, path)
  if (format == "rds") {
    return(read_rds(chunk, next_chunk, path))
  }
  parsed <- .Call(C_parse_stacks, format == "Rprof", chunk, next_chunk)
  if (!is.null(parsed$problem)) {
    abort_read(
      path, "line ", sprintf("%.0f", parsed$line), " is not valid ", format, " text: ",
      parsed$problem, ". ",
      c(Rprof = "Mend that line", folded = "nprof reads rds, Rprof and folded files")[[format]]
    )
  }
  parsed_profile(parsed, format, interval, encoding)
}

abort_read <- function(path, ...) {
  abort("read", "Could not read '", path, "': ", ..., ".")
}

check_file_bytes <- function(bytes, path) {
  if (bytes > max_file_bytes) {
    abort_read(
      path, "it holds more than the limit of ", max_file_bytes / 1e9, " GB. ",
      "Split it, or record with a longer interval"
    )
  }
}

open_profile_file <- function(path) {
  if (!file.exists(path)) abort_read(path, "there is no such file")
  # gzfile() opens a file twice, which would hang on a pipe.
  if (!.Call(C_is_regular_file, path)) abort_read(path, "it is not a regular file")
  check_file_bytes(file.size(path), path)
  connection <- NULL
  problem <- first_problem(connection <- gzfile(path, "rb"))
  if (is.null(connection)) abort_read(path, problem)
  connection
}

chunk_reader <- function(connection, path) {
  bytes <- 0
  function() {
    chunk <- NULL
    problem <- first_problem(chunk <- readBin(connection, "raw", chunk_bytes))
    if (!is.null(problem)) abort_read(path, "it is damaged (", problem, "). Copy it again")
    bytes <<- bytes + length(chunk)
    check_file_bytes(bytes, path)
    chunk
  }
}

content_format <- function(chunk, path) {
  if (length(chunk) == 0) abort_read(path, "it is empty")
  start <- chunk[seq_len(min(length(chunk), 200))]
  start[start == 0] <- as.raw(1)
  starts_with <- function(pattern) grepl(pattern, rawToChar(start), perl = TRUE, useBytes = TRUE)
  if (starts_with("^X\n\\x01")) {
    "rds"
  } else if (starts_with("^(RD[AX][23]\n|A\r?\n[23]\r?\n)")) {
    abort_read(
      path, "it was written by save() or with `ascii = TRUE`. ",
      "If you trust it, load it in R and save the profile with write_profile()"
    )
  } else if (starts_with("^(\\xEF\\xBB\\xBF)?\\s*(\\w+ profiling: )*sample\\.interval=")) {
    "Rprof"
  } else {
    "folded"
  }
}

read_rds <- function(chunk, next_chunk, path) {
  chunks <- list()
  while (length(chunk) > 0) {
    chunks[[length(chunks) + 1]] <- chunk
    chunk <- next_chunk()
  }
  p <- NULL
  problem <- first_problem({
    p <- plain_to_profile(.Call(C_unserialise_plain, do.call(c, chunks)))
    check_profile(p)
  })
  if (!is.null(problem)) abort_read(path, sub("\\.$", "", problem))
  p
}

plain_to_profile <- function(plain) {
  if (!is.list(plain) || !all(c("version", "nodes", "stacks") %in% names(plain))) {
    stop("it holds an R object that is not a profile")
  }
  plain <- rapply(plain, valid_text, "character", how = "replace")
  tables <- intersect(names(profile_tables), names(plain))
  plain[tables] <- lapply(plain[tables], list2DF)
  structure(plain, class = "nprof_profile")
}
