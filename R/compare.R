# compare_profiles(): what changed between two profiles.

#' Compare two profiles
#'
#' Says which functions' own CPU time changed, and whether by more than noise. Functions are matched
#' by name, kind and library, so lines may move and `Rcpp::sourceCpp()` may rename its library.
#'
#' Noise has two parts: the sampling error, which follows from the number of samples, and 5% of a
#' function's time, because no two runs are alike. The threshold allows for the number of functions
#' compared, so that two runs of the same code show a change about once in 100 comparisons or less.
#' A busy machine can add more noise than this.
#'
#' @inheritParams summary
#' @param before,after Profiles. By default, `after` is the last one recorded.
#' @return A data frame of class `nprof_comparison`, with significant changes first and the largest
#'   first among them. Times are in seconds.
#' * `name`, `library`: the function.
#' * `before`, `after`, `change`: its `self` time in each profile, and `after - before`.
#' * `significant`: whether the size of `change` exceeds `noise`.
#' * `noise`: the largest change that chance explains.
#' * `kind`, `total_before`, `total_after`: as in [summary()].
#'
#' The two profiles are its attributes `before` and `after`.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' compare_profiles(c(p, p), p)
compare_profiles <- function(before, after = last_profile(), frames = "user", own = NULL) {
  check_profile(before)
  check_profile(after)
  views <- lapply(list(after, before), profile_view, frames, own)
  keys <- lapply(views, function_keys)
  sampled <- unlist(lapply(views, is_sampled))
  all_keys <- unlist(keys)
  first <- which(sampled)[!duplicated(all_keys[sampled])]
  functions <- take_rows(bind_rows(lapply(views, `[[`, "functions")), first)
  sides <- Map(function(view, key) timed_keys(view, key, all_keys[first]), views, keys)
  new <- sides[[1]]
  old <- sides[[2]]

  noise <- noise_limit((old$self_cpu + new$self_cpu) / 2, (old$sample_cpu + new$sample_cpu) / 2)
  change <- new$self_cpu - old$self_cpu
  rows <- list(
    name = functions$name, library = functions$library, before = old$self_cpu, after = new$self_cpu,
    change = change, significant = abs(change) > noise, noise = noise, kind = functions$kind,
    total_before = old$total_cpu, total_after = new$total_cpu
  )
  rows <- take_rows(rows, order(rows$significant, abs(change), decreasing = TRUE))
  structure(rows, class = c("nprof_comparison", "data.frame"), before = before, after = after)
}

# A string for each row of `p$functions` that survives a rebuild. Rows may share one. Files are left
# out: they may be temporary, or known in only one of two builds.
function_keys <- function(p) {
  name <- p$functions$name
  # An anonymous function is named after its place, which moves. Its first line does not.
  placed <- which(startsWith(name, "function at "))
  text <- source_text(p, p$functions$file[placed], p$functions$line[placed])
  placed <- placed[which(!is.na(text))]
  name[placed] <- paste(sub(".*:", "", name[placed]), text[!is.na(text)])
  key <- paste(name, p$functions$kind, p$functions$library, sep = "\r")
  gsub("sourceCpp_[0-9]+", "sourceCpp", key, perl = TRUE)
}

# The sums for each of `keys`, and the CPU seconds that one of its samples stands for.
timed_keys <- function(view, key, keys) {
  view$stacks$samples <- running_samples(view)
  totals <- group_totals(view, match(key, keys, 0L)[node_functions(view)], length(keys))
  usual <- if (any(view$stacks$samples > 0)) sample_seconds(view) else view$info$interval
  totals$sample_cpu <- pmax(totals$self_cpu / pmax(totals$self_samples, 1), usual, na.rm = TRUE)
  totals
}

#' @export
print.nprof_comparison <- function(x, n = 10, ...) {
  if (is_reshaped(x, c("name", "library", "before", "after", "change", "significant"))) {
    return(NextMethod())
  }
  profiles <- attributes(x)[c("before", "after")]
  if (!is.null(profiles$before)) {
    writeLines(wrap_lines(paste(run_changes(profiles), collapse = "; ")))
  }
  count <- sum(x$significant)
  verdict <- if (count == 0) "No function" else count_of(count, "function")
  writeLines(wrap_lines(paste0(verdict, " changed by more than noise", if (count > 0) " (*)", ".")))
  timed <- take_rows(x, which(x$before > 0 | x$after > 0))
  print_result(timed, n, function(rows) as.list(rows[c("name", "library")]), change_columns)
  invisible(x)
}

compared_profiles <- function(comparison, arg) {
  profiles <- attributes(comparison)[c("before", "after")]
  if (any(lengths(profiles) == 0)) {
    abort_argument(arg, "a whole result of compare_profiles(), with its profiles", comparison)
  }
  profiles
}

run_changes <- function(profiles) {
  c(
    change_text("CPU time", vapply(profiles, function(p) sum(p$stacks$cpu), 0)),
    change_text("elapsed", vapply(profiles, function(p) p$info$elapsed, 0))
  )
}

change_text <- function(what, times) {
  if (anyNA(times)) {
    return(NULL)
  }
  percent <- if (times[[1]] > 0) sprintf(" (%+.0f%%)", 100 * (times[[2]] / times[[1]] - 1))
  paste0(what, " ", paste(format_duration(times), collapse = " -> "), percent)
}

change_columns <- function(rows) {
  seconds <- function(value) format_seconds(value, max(rows$before, rows$after))
  percent <- ifelse(rows$before > 0, sprintf("%+.0f%%", 100 * rows$change / rows$before), "new")
  list(
    before = seconds(rows$before), after = seconds(rows$after),
    change = paste0(ifelse(rows$change > 0, "+", ""), seconds(rows$change)), "%" = percent,
    " " = ifelse(rows$significant, "*", "")
  )
}
