# Reading what workers have recorded. A part is a list of a `profile` and its `launcher`: the
# process under whose calls its stacks belong, or 0 if they start at the profiled expression.

read_workers <- function(directory, settings) {
  folders <- if (!is.null(directory)) list.dirs(directory, full.names = FALSE, recursive = FALSE)
  if (length(folders) > 0) folders <- folders[grepl("^[0-9]+-[0-9]+-", folders)]
  if (length(folders) == 0) {
    return(list())
  }
  ids <- strsplit(folders, "-", fixed = TRUE)
  launchers <- as.integer(vapply(ids, `[[`, "", 1))
  pids <- as.integer(vapply(ids, `[[`, "", 2))
  # The link goes as a process dies, before anything that waits for it can notice.
  alive <- file.exists(file.path("/proc", pids, "exe"))
  folders <- file.path(directory, folders)
  .Call(C_await_workers, folders[alive])
  profiles <- lapply(folders, merge_recording, settings)

  # One that is caught while starting has not yet said who it is.
  unread <- !mapply(function(p, pid) identical(p$processes$pid, pid), profiles, pids)
  profiles[unread] <- lapply(pids[unread], missing_worker, Sys.info()[["nodename"]])
  ended <- vapply(profiles, function(p) !p$info$partial, NA)
  missing <- pids %in% pids[unread] | !(alive | pids %in% pids[ended])
  parts <- Map(function(p, missing, launcher) {
    p$processes$status <- if (missing) "missing" else "worker"
    list(profile = p, launcher = launcher)
  }, profiles, missing, launchers)
  own <- file.exists(file.path(folders, "own"))
  c(parts, unlist(Map(read_own_profile, folders[own], launchers[own]), FALSE, FALSE))
}

missing_worker <- function(pid, host) {
  new_profile(list(processes = list(pid = pid, host = host, status = "missing")))
}

# A list of one part, or of none if the worker was killed while writing it.
read_own_profile <- function(folder, launcher) {
  tryCatch(error = function(e) list(), {
    p <- readRDS(file.path(folder, "own"))
    p$processes$status[p$processes$status == "main"] <- "worker"
    # Its stacks start at its own expression, so even a fork's must be placed by time.
    list(list(profile = p, launcher = if (launcher == 0) Sys.getpid() else launcher))
  })
}
