# write_profile(): chooses a format, and holds what the formats share.

format_extensions <- c(
  rds = "rds", Rprof = "Rprof", Rprof = "out", folded = "folded", pprof = "pb.gz",
  speedscope = "json", callgrind = "callgrind", dot = "dot", html = "html"
)

#' Save a profile, or export it to another tool
#'
#' The file is replaced all at once: if writing fails, an old file stays whole. It keeps its
#' permissions, and a symbolic link to it is followed.
#'
#' @section Formats:
#' | `format` | extension | holds | opens in |
#' | --- | --- | --- | --- |
#' | `"rds"` | `.rds` | the whole profile, whatever the other arguments | [read_profile()] |
#' | `"html"` | `.html` | the interactive page, in one file | a browser |
#' | `"pprof"` | `.pb.gz` | every measure, lines, inlining and threads | `pprof` |
#' | `"callgrind"` | `.callgrind` | every measure, by line | KCachegrind, `callgrind_annotate` |
#' | `"speedscope"` | `.json` | `weight`, for each thread | speedscope |
#' | `"Rprof"` | `.Rprof`, `.out` | `weight`, with lines | [utils::summaryRprof()], profvis |
#' | `"folded"` | `.folded` | `weight`, in milliseconds or bytes | flame graph tools |
#' | `"dot"` | `.dot` | a call graph of `weight`, up to 80 functions | Graphviz |
#'
#' Rprof and folded files hold whole counts, and Rprof's samples are all of one length. Remainders
#' carry over to the next stack, so the total, and that of each branch of the tree, is right to
#' within one count. Stacks come in the order of the tree, not of time.
#'
#' In a callgrind file, the number of calls is a number of samples, and a recursive call has no cost
#' of its own, so that no time counts twice.
#'
#' @section Names:
#' Where a format cannot hold a character, such as `;` in a folded file, it is written as
#' `<U+003B>`. Spaces in an Rprof file's names are no-break spaces. [read_profile()] undoes both.
#'
#' @param p A profile, or for `"html"` also a result of [compare_profiles()].
#' @param path The file to write.
#' @param format One of the formats below. By default, the extension of `path` tells. A text format
#'   is compressed if `path` ends in `.gz`.
#' @param frames `"user"` folds plumbing into its caller, and `"all"` hides nothing.
#' @param own Package names or paths that count as your own code, in place of the default.
#' @param weight For formats of one measure: `"cpu"` or `"wait"` time, or in a profile made with
#'   `memory = TRUE`, the bytes of `"alloc"` or `"peak"`. Rprof files hold only time.
#' @return `path`, invisibly. A failure to write raises an error of class `nprof_error_write`.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' path <- tempfile(fileext = ".Rprof")
#' write_profile(p, path)
#' head(summaryRprof(path)$by.self)
#' unlink(path)
write_profile <- function(p, path, format = NULL, frames = "user", own = NULL, weight = "cpu") {
  check_string(path)
  format <- output_format(path, format)
  check_frames(frames)
  if (format != "html") check_weight(weight, check_profile(p))
  if (format == "Rprof") check_choice(weight, c("cpu", "wait"))
  view <- function() profile_view(p, frames, own)
  content <- switch(format,
    rds = serialize(p, NULL),
    html = enc2utf8(page_html(p, frames, own)),
    pprof = pprof_bytes(view()),
    callgrind = callgrind_lines(view()),
    speedscope = speedscope_lines(view(), weight),
    Rprof = rprof_lines(view(), weight),
    folded = folded_lines(view(), weight),
    dot = dot_lines(view(), weight)
  )
  write_atomically(content, path, gzip = is.raw(content) || endsWith(tolower(path), ".gz"))
  invisible(path)
}

output_format <- function(path, format) {
  if (!is.null(format)) {
    check_choice(format, unique(names(format_extensions)))
    return(format)
  }
  extensions <- paste0(".", format_extensions)
  found <- endsWith(tolower(path), tolower(extensions)) |
    endsWith(tolower(path), paste0(tolower(extensions), ".gz"))
  if (!any(found)) {
    abort(
      "argument", "The format of '", path, "' is not clear from its name. Give `format`, or end ",
      "`path` in one of ", toString(extensions), "."
    )
  }
  names(format_extensions)[found]
}

recorded_measures <- function(p) measures[p$info$memory | !is_bytes(measures)]

# Rounds so that every run of neighbours keeps its sum to within 1.
whole_counts <- function(amounts) diff(c(0, round(cumsum(amounts))))

whole_text <- function(x) sprintf("%.0f", x)
