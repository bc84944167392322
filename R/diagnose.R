# What works on this machine, and the remedy for what does not.

trial_cpu_s <- 0.25

#' Check what nprof can do on this machine
#'
#' Tries each thing that a profile relies on, and says how to mend what is missing. Only a failed
#' `sampling` check stops you from profiling: the others make profiles coarser.
#'
#' * `sampling`: whether a profile can start.
#' * `timer`: the source of samples, and their rate in a quarter-second trial.
#' * `waiting`: whether time spent blocked gets a stack.
#' * `R's layout`: whether R's private structures passed nprof's checks.
#' * `R lines`: whether R keeps the source references that give R frames their lines.
#' * `native lines`: whether R compiles C, C++ and Fortran with debug information.
#' * `R's symbols`: whether the C functions inside R have names.
#'
#' [last_profile()] does not change. While a profile runs there is no trial, so no rate is given.
#'
#' @return A data frame of class `nprof_diagnosis` with a row for each `check`: whether it is `ok`,
#'   the `detail` of what was found, and a `remedy`, which is `NA` where none is needed.
#' @export
#' @examples
#' diagnose()
diagnose <- function() {
  rows <- if (is.null(r_layout())) {
    list(finding(
      "sampling", "This build reads and plots profiles, but cannot record them.",
      paste(
        "Record on Linux (x86-64 or aarch64; a container or WSL 2 will do), with nprof installed",
        "without --disable-sampling. Save with write_profile(), and open here with read_profile()."
      )
    ))
  } else {
    trial <- if (!is_sampling()) trial_profile()
    list(
      diagnose_sampling(trial), diagnose_timer(trial), diagnose_waiting(), diagnose_layout(),
      diagnose_r_lines(), diagnose_native_lines(), diagnose_r_symbols()
    )
  }
  structure(do.call(rbind, rows), class = c("nprof_diagnosis", "data.frame"))
}

#' @export
print.nprof_diagnosis <- function(x, ...) {
  if (!identical(names(x), names(finding("", "")))) {
    return(NextMethod())
  }
  labels <- paste(ifelse(x$ok, "ok", "! "), format(x$check), "")
  for (i in seq_len(nrow(x))) {
    text <- c(x$detail[[i]], if (!x$ok[[i]]) paste("->", x$remedy[[i]]))
    lines <- strwrap(printable(text), getOption("width") - nchar(labels[[i]]))
    writeLines(paste0(format(c(labels[[i]], character(length(lines) - 1))), lines))
  }
  invisible(x)
}

finding <- function(check, detail, remedy = NA_character_) {
  data.frame(check = check, ok = is.na(remedy), detail = detail, remedy = remedy)
}

# A short profile, or the error that prevented it.
trial_profile <- function() {
  last <- session$last
  on.exit(session$last <- last)
  cpu_s <- function() sum(proc.time()[c("user.self", "sys.self")])
  end_s <- cpu_s() + trial_cpu_s
  tryCatch(
    profile(while (cpu_s() < end_s) sum(sqrt(seq_len(1e4))), workers = FALSE),
    nprof_error = identity
  )
}

diagnose_sampling <- function(trial) {
  if (inherits(trial, "error")) {
    return(finding("sampling", "A trial profile failed.", conditionMessage(trial)))
  }
  finding("sampling", if (is.null(trial)) "A profile is running." else "A trial profile ran.")
}

#' @param verdict What the kernel said to a perf event.
#' @noRd
diagnose_timer <- function(trial, verdict = .Call(C_try_fine_timer)) {
  rate <- if (inherits(trial, "nprof_profile")) {
    per_s <- sum(trial$stacks$samples[trial$stacks$wait == 0]) / sum(trial$stacks$cpu)
    paste0(", ", format_count(signif(per_s, 2)), " samples a CPU second")
  }
  cause <- if (identical(getOption("nprof.timer"), "tick")) {
    c("The option nprof.timer asks for it", "Run options(nprof.timer = \"auto\").")
  } else if (verdict != "allowed") {
    perf_refusal(verdict)
  }
  if (is.null(cause)) {
    # A kernel that ticks as often as the default interval needs no more.
    source <- if (identical(trial$info$timer, "tick")) "The kernel's tick" else "Perf events"
    return(finding("timer", paste0(source, rate, ".")))
  }
  detail <- paste0("The kernel's tick", rate, ". ", cause[[1]], ". Totals are right at any rate.")
  finding("timer", detail, cause[[2]])
}

# The cause and the remedy.
perf_refusal <- function(verdict, paranoid = proc_line("/proc/sys/kernel/perf_event_paranoid")) {
  if (verdict == "denied" && isTRUE(as.integer(paranoid) > 2)) {
    return(c(
      paste("Perf events are refused, since kernel.perf_event_paranoid is", paranoid),
      "For a faster timer, run: sudo sysctl kernel.perf_event_paranoid=2"
    ))
  }
  switch(verdict,
    denied = c(
      "A security policy refuses perf events",
      "For a faster timer, allow perf_event in R's SELinux or AppArmor policy."
    ),
    filtered = c(
      "Perf events are refused, as in most containers",
      paste(
        "For a faster timer, start the container with --cap-add PERFMON.",
        "Outside a container, raise `ulimit -l`."
      )
    ),
    exhausted = c(
      "No file or memory is left for a perf event", "Raise `ulimit -n` and `ulimit -v`."
    ),
    c("This kernel or emulator has no perf events", "For more samples, profile a longer run.")
  )
}

proc_line <- function(path) {
  tryCatch(readLines(path, 1), warning = function(w) NA, error = function(e) NA)
}

diagnose_waiting <- function(path = sprintf("/proc/self/task/%d/syscall", Sys.getpid())) {
  if (anyNA(proc_line(path))) {
    return(finding(
      "waiting", "/proc/self/task/*/syscall cannot be read, so waiting has no stack.",
      paste(
        "Mount /proc. If it is there, start R with no setuid bit or file capabilities, and outside",
        "sandboxes that imitate Linux."
      )
    ))
  }
  finding("waiting", "/proc shows where R is blocked.")
}

diagnose_layout <- function(layout = r_layout()) {
  if (all(layout)) {
    return(finding("R's layout", paste("R", getRversion(), "passed every check.")))
  }
  finding(
    "R's layout", paste(recording_notes(list(), 0, layout)$text, collapse = " "),
    "Update nprof, or use R 4.1 to 4.6. If it stays so, report this with sessionInfo()."
  )
}

diagnose_r_lines <- function() {
  packages <- "For a package, install with R CMD INSTALL --with-keep.source."
  if (isTRUE(getOption("keep.source"))) {
    return(finding("R lines", paste("R keeps the lines of your scripts.", packages)))
  }
  finding(
    "R lines", "The option keep.source is off, so R functions get no lines.",
    paste("Use profile_script(), or run options(keep.source = TRUE) before source().", packages)
  )
}

diagnose_native_lines <- function() {
  # R CMD config reads the user's Makevars too.
  flags <- vapply(c("CPPFLAGS", "CFLAGS", "CXXFLAGS", "FFLAGS"), function(name) {
    value <- suppressWarnings(tools::Rcmd(c("config", name), stdout = TRUE, stderr = FALSE))
    if (is.null(attr(value, "status"))) paste(value, collapse = " ") else NA_character_
  }, "")
  if (anyNA(flags)) {
    return(finding(
      "native lines", "R CMD config failed, so R cannot compile code here.",
      "Install make and the compilers, and check ~/.R/Makevars."
    ))
  }
  debug <- vapply(paste(flags[c(1, 1, NA)], flags[-1]), asks_for_debug_info, NA)
  if (all(debug)) {
    return(finding("native lines", "R compiles C, C++ and Fortran with -g."))
  }
  languages <- toString(c("C", "C++", "Fortran")[!debug])
  # CPPFLAGS reaches every standard of C++, but a later -g0 would undo it.
  names <- unique(c(
    if (!all(debug[1:2])) "CPPFLAGS", names(flags)[grepl("-g0", flags, fixed = TRUE)],
    if (!debug[[3]]) c("FFLAGS", "FCFLAGS")
  ))
  finding(
    "native lines", paste0("R compiles ", languages, " without -g, so that code has no lines."),
    paste0(
      "Add these lines to ~/.R/Makevars, and rebuild: ", paste(names, "+= -g", collapse = "; ")
    )
  )
}

# The last flag that sets a level decides.
asks_for_debug_info <- function(flags) {
  levels <- grep("^-g(gdb|dwarf(-[0-9])?|line-tables-only)?[0-3]?$", strsplit(flags, "\\s+")[[1]],
                 value = TRUE)
  length(levels) > 0 && !endsWith(levels[[length(levels)]], "0")
}

diagnose_r_symbols <- function(path = r_binary()) {
  debuginfod <- isTRUE(getOption("nprof.debuginfod"))
  found <- .Call(C_resolve_addresses, path, 0, 0, 0, 0, debuginfod)
  if (isTRUE(found$names)) {
    return(finding("R's symbols", paste(basename(path), "has names for all its functions.")))
  }
  finding(
    "R's symbols",
    paste(
      basename(path), "is stripped. R's primitives and exports have names, and its other C",
      "functions show as offsets, mostly under frames = \"all\"."
    ),
    paste(
      "Install r-base-core-dbgsym from the debug archive on Debian or Ubuntu, or run",
      "`sudo dnf debuginfo-install R-core`. Or set DEBUGINFOD_URLS to your distribution's server,",
      "and run options(nprof.debuginfod = TRUE)."
    )
  )
}

r_binary <- function() {
  library <- file.path(R.home("lib"), "libR.so")
  if (file.exists(library)) library else file.path(R.home("bin"), "exec", "R")
}
