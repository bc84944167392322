# Getting other R processes to record for a profile. Forks need only its directory, which C passes
# on. A process that is started runs inst/worker/startup.R, because R_TESTS names that file.

startup_file <- function() file.path(getNamespaceInfo("nprof", "path"), "worker", "startup.R")

#' Make a private directory for workers' recordings, and tell processes that start from now on
#' @return What dismiss_workers() needs, or `NULL` if there can be no directory. It is in the
#'   session's temporary directory, so `quit()` removes it.
#' @noRd
invite_workers <- function(settings) {
  directory <- tempfile("nprof", tempdir(check = TRUE))
  if (!dir.create(directory, showWarnings = FALSE, mode = "0700")) {
    return(NULL)
  }
  # Under pkgload there is no installed package for another process to load.
  if (!file.exists(startup_file())) {
    return(list(directory = directory))
  }
  profile <- list(
    directory = directory, settings = settings,
    r = c(R.home(), R.version.string), bstinputs = Sys.getenv("BSTINPUTS")
  )
  set <- c(
    hook_variables(Sys.getenv("R_TESTS")),
    NPROF_PROFILE = deparse1(profile), NPROF_LAUNCHER = Sys.getpid()
  )
  before <- Sys.getenv(names(set), NA)
  set_variables(set)
  list(directory = directory, set = set, before = before, hooked_callr = hook_callr())
}

# The start-up file goes on to source the file that R_TESTS named before.
hook_variables <- function(r_tests) {
  startup <- startup_file()
  if (r_tests != startup) c(R_TESTS = startup, NPROF_R_TESTS = r_tests)
}

set_variables <- function(values) {
  Sys.unsetenv(names(values)[is.na(values)])
  if (!all(is.na(values))) do.call(Sys.setenv, as.list(values[!is.na(values)]))
}

# Workers that still run see that the directory has gone, and stop sampling.
dismiss_workers <- function(invitation) {
  if (is.null(invitation)) {
    return()
  }
  set <- invitation$set
  if (!is.null(set)) {
    untouched <- names(set)[Sys.getenv(names(set)) == set]
    set_variables(invitation$before[untouched])
    if (invitation$hooked_callr) unhook_callr()
  }
  if (suppressWarnings(file.remove(invitation$directory))) {
    return()
  }
  # Under another name, no worker can add a file while it is being emptied.
  gone <- paste0(invitation$directory, "-ended")
  suppressWarnings(file.rename(invitation$directory, gone))
  unlink(gone, recursive = TRUE, expand = FALSE)
}

# callr blanks R_TESTS for its children, and has a hook for changing what they get.
add_callr_hook <- function(...) {
  set_callr_hook(function(options) {
    given <- options$env[names(options$env) == "R_TESTS"]
    if (length(given) > 0) {
      hook <- hook_variables(given[[length(given)]])
      options$env <- c(options$env[!names(options$env) %in% names(hook)], hook)
    }
    options
  })
}

set_callr_hook <- function(hook) {
  add_hook <- if (isNamespaceLoaded("callr")) asNamespace("callr")$add_hook
  if (!is.null(add_hook)) suppressWarnings(add_hook(nprof = hook))
}

callr_loads <- "UserHook::callr::onLoad"

is_callr_hook <- function() vapply(getHook(callr_loads), identical, NA, add_callr_hook)

# FALSE if it is hooked already, as in a worker that makes a profile of its own.
hook_callr <- function() {
  if (any(is_callr_hook())) {
    return(FALSE)
  }
  setHook(callr_loads, add_callr_hook, "append")
  add_callr_hook()
  TRUE
}

unhook_callr <- function() {
  setHook(callr_loads, getHook(callr_loads)[!is_callr_hook()], "replace")
  set_callr_hook(NULL)
}

#' Start recording for another process's profile
#' @param launcher The process under whose calls this one's stacks belong.
#' @return Whether it did.
#' @noRd
join_profile <- function(settings, directory, launcher) {
  Sys.setenv(NPROF_LAUNCHER = Sys.getpid())
  hook_callr()
  !is.null(r_layout()) && is.null(start_sampler(settings, directory, launcher))
}

# A worker has one sampler, so the profile `p` that it made for itself stands in for that stretch.
resume_as_worker <- function(p) {
  folder <- .Call(C_resume_worker)
  if (is.null(folder) || is.null(p)) {
    return()
  }
  umask <- Sys.umask("077")
  on.exit(Sys.umask(umask))
  # The other profile may end at any moment, and its failure is not this one's.
  try(suppressWarnings(saveRDS(p, file.path(folder, "own"), compress = FALSE)), silent = TRUE)
}
