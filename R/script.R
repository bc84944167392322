# Profiling a whole script, in an R process of its own.

#' Profile a script
#'
#' Runs an unmodified script in a new R process, as `Rscript path args` would, and profiles it. From
#' a shell:
#'
#' ```sh
#' Rscript -e 'nprof::profile_script("job.R", output = "job.html")'
#' ```
#'
#' The script has this session's working directory, environment variables, library paths and
#' standard streams, and none of its variables or packages. [commandArgs()] gives what it would
#' under `Rscript`, and top-level values print. Source references are kept, for the files that it
#' [source()]s too, so the profile has lines. A script with a syntax error is not started.
#'
#' @section When the script fails:
#' If it ends in an error or an interrupt, or calls [quit()] with a status other than 0, `output` is
#' still written, and [last_profile()] holds the profile, marked partial. Then comes an error of
#' class `nprof_error_script`, whose `status` field is the script's exit status. If nothing catches
#' that in a non-interactive session, R exits with the same status.
#'
#' @param path The script.
#' @param args Its arguments, as a character vector. They need no quoting.
#' @param output A file to write the profile to, in the format that its extension names: see
#'   [write_profile()]. It is checked before the script runs.
#' @inheritParams profile
#' @return An [nprof_profile], invisibly if there is an `output`.
#' @export
#' @examplesIf !is.null(nprof:::r_layout())
#' script <- tempfile(fileext = ".R")
#' writeLines(c(
#'   "n <- as.numeric(commandArgs(trailingOnly = TRUE))",
#'   "x <- sort(runif(n))",
#'   "mean(x)"
#' ), script)
#' profile_script(script, args = "2e6")
#' unlink(script)
profile_script <- function(path, args = character(), output = NULL, interval = 0.001,
                           workers = TRUE, memory = FALSE) {
  check_string(path)
  if (!is.character(args) || anyNA(args)) abort_argument("args", "strings without NA", args)
  if (!is.null(output)) check_output(output)
  job <- list(
    settings = check_settings(interval, workers, memory), steps = script_steps(path),
    path = path.expand(path), args = args
  )
  run <- run_script(job)
  p <- session$last <- run$profile
  if (is.null(p)) {
    abort_script(path, run$status, "It was killed, or R crashed, before a profile could be saved.")
  }
  p$info$partial <- p$info$partial || run$status != 0
  session$last <- p
  if (!is.null(output)) write_profile(p, output)
  if (run$status != 0) {
    where <- if (is.null(output)) "last_profile()" else paste0("'", output, "'")
    abort_script(path, run$status, "Its profile up to then is in ", where, ".")
  }
  if (is.null(output)) p else invisible(p)
}

check_output <- function(output) {
  check_string(output)
  if (is.null(tryCatch(output_format(output, NULL), nprof_error = function(e) NULL))) {
    endings <- toString(paste0(".", format_extensions))
    abort_argument("output", paste("a path that ends in one of", endings), output)
  }
  folder <- dirname(writable_target(output))
  if (file.access(folder, 2) != 0) abort_write(output, "the folder '", folder, "' is read-only")
}

# Each top-level expression, in braces that carry its source reference.
script_steps <- function(path) {
  if (dir.exists(path) || file.access(path, 4) != 0) {
    abort("argument", "There is no readable file '", path, "'. Give the path of an R script.")
  }
  path <- normalizePath(path)
  lines <- readLines(path, warn = FALSE)
  file <- srcfilecopy(path, lines, file.mtime(path), isFile = TRUE)
  code <- tryCatch(
    parse(text = lines, srcfile = file, keep.source = TRUE),
    error = function(e) abort("syntax", "The script was not run. Correct ", conditionMessage(e))
  )
  file$parseData <- NULL
  lapply(seq_along(code), function(i) {
    structure(call("{", code[[i]]), srcref = attr(code, "srcref")[c(i, i)], srcfile = file)
  })
}

# The new process reads a line for each step, so that R's own top level prints values and warnings,
# and deals with errors.
run_script <- function(job) {
  folder <- tempfile("nprof-script")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  files <- file.path(normalizePath(folder), c("job.rds", "driver.R", "profile.rds"))
  job$result <- files[[3]]
  job$libraries <- .libPaths()
  saveRDS(job, files[[1]], compress = FALSE)
  library <- dirname(getNamespaceInfo("nprof", "path"))
  writeLines(c(
    deparse(bquote(loadNamespace("nprof", .(library))$start_script(.(files[[1]])))),
    sprintf(".External2(nprof:::C_run_step, nprof:::session$steps, %d)", seq_along(job$steps))
  ), files[[2]])
  status <- system2(file.path(R.home("bin"), "Rscript"), shQuote(files[[2]]))
  profile <- if (file.exists(job$result)) readRDS(job$result)
  list(status = status, profile = profile)
}

# In the new process.
start_script <- function(job_file) {
  job <- readRDS(job_file)
  .libPaths(job$libraries)
  options(keep.source = TRUE)
  words <- commandArgs()
  words[startsWith(words, "--file=")] <- paste0("--file=", job$path)
  .Call(C_set_command_line, c(words, if (length(job$args) > 0) "--args", job$args))
  session$steps <- job$steps
  session$script <- list(result = job$result, pid = Sys.getpid())
  # R runs this however the script ends: at its last line, by an error or by quit().
  reg.finalizer(session, finish_script, onexit = TRUE)
  r_layout() # the settings were checked in the other process, so nothing has asked yet
  start_sampling(job$settings, by = "profile_script")
  invisible()
}

finish_script <- function(session) {
  # A forked child that quits runs this too.
  if (Sys.getpid() != session$script$pid) {
    return()
  }
  stop_sampling()
  write_atomically(serialize(session$last, NULL), session$script$result)
}

abort_script <- function(path, status, ...) {
  text <- paste0("The script '", path, "' ended with status ", status, ". ", ...)
  failure <- errorCondition(text, status = status, class = c("nprof_error_script", "nprof_error"))
  if (interactive() || status == 0) stop(failure)
  # Left uncaught, an error would end R with status 1.
  signalCondition(failure)
  message(text)
  quit(save = "no", status = status)
}
