# Profiling a cluster that already runs, through its own connections.

#' Profile work on a running cluster
#'
#' [profile()] follows the R processes that are forked or started while it runs. For a cluster that
#' was started earlier, or whose workers are on other hosts, use `profile_cluster()`. It profiles
#' this session and every worker while `expr` runs, and puts the workers' stacks under the calls
#' that used them.
#'
#' Everything travels over the cluster's own connections, so the hosts need not share files or
#' agree on the time. Each worker needs the same version of nprof in its libraries. One that lacks
#' it, or dies, is `"missing"` in `p$processes`. Each worker names its own frames, so a function
#' that is sent as an argument, as to [parallel::parLapply()], reads as `function(x)`. Those that it
#' calls have their names.
#'
#' The workers must be idle at the start, and `expr` must collect every result that it wants:
#' replies still unread at its end are discarded. After an error or interrupt, nprof waits for
#' the workers to finish their tasks and adds them to [last_profile()]. Interrupt again to go
#' without them.
#'
#' @param cl A cluster from [parallel::makeCluster()] or `parallelly::makeClusterPSOCK()`.
#' @inheritParams profile
#' @param workers Whether to profile other R processes that are forked or started here meanwhile.
#' @return An [nprof_profile].
#' @export
#' @examplesIf !is.null(nprof:::r_layout())
#' cl <- parallel::makeCluster(2)
#' p <- profile_cluster(cl, parallel::parLapply(cl, 1:2, function(i) sum(sort(runif(1e6)))))
#' parallel::stopCluster(cl)
#' summary(p, by = "process")
profile_cluster <- function(cl, expr, interval = 0.001, workers = TRUE, memory = FALSE) {
  if (!inherits(cl, "cluster")) abort_argument("cl", "a cluster from parallel::makeCluster()", cl)
  if (inherits(cl, "miraiCluster")) {
    abort(
      "argument", "`cl` is mirai's, whose nodes do not stand for particular workers. ",
      "Start its daemons inside nprof::profile() instead."
    )
  }
  if (missing(expr)) abort("argument", "`expr` is missing. Give the code to profile.")
  settings <- check_settings(interval, workers, memory)
  members <- list()
  started <- FALSE
  collect <- function() {
    joined <- members
    members <<- list()
    parts <- lapply(joined, collect_member)
    if (started && !is.null(session$last)) {
      session$last <- add_workers(session$last, separate_members(session$last, joined, parts))
    }
  }
  on.exit(stop_sampling(partial = TRUE))
  on.exit(stop_sampling(partial = TRUE), add = TRUE)
  on.exit(collect(), add = TRUE)
  for (node in unique(cl)) members[[length(members) + 1]] <- enlist_member(node, settings)
  start_sampling(settings, by = "profile")
  started <- TRUE
  expr
  stop_sampling()
  collect()
  session$last
}

# Runs `fun` on a worker, and gives NULL if that fails. A call that was interrupted may have left
# replies unread, so this one's is marked.
call_member <- function(node, fun, ...) {
  parallel <- asNamespace("parallel")
  mark <- basename(tempfile("nprof"))
  marked <- function(mark, fun, ...) list(mark, tryCatch(fun(...), error = function(e) NULL))
  # Any other environment would make the worker load nprof to read the message.
  environment(marked) <- environment(fun) <- baseenv()
  tryCatch(error = function(e) NULL, {
    parallel$sendCall(node, marked, list(mark, fun, ...))
    repeat {
      reply <- parallel$recvResult(node)
      if (is.list(reply) && !is.object(reply) && identical(reply[1], list(mark))) break
    }
    reply[[2]]
  })
}

# The `node`, its `pid` and `host`, and if it records, how far its clock is `ahead` of this one.
enlist_member <- function(node, settings) {
  member <- call_member(node, function(version, settings, launcher) {
    records <- tryCatch(error = function(e) FALSE, {
      nprof <- loadNamespace("nprof")
      getNamespaceVersion(nprof) == version && nprof$start_member(settings, launcher)
    })
    list(pid = Sys.getpid(), host = Sys.info()[["nodename"]], records = records)
  }, getNamespaceVersion("nprof"), settings, Sys.getpid())
  if (is.null(member)) member <- list(pid = NA_integer_, host = c(node$host, NA_character_)[[1]])
  c(member, list(node = node, ahead = if (isTRUE(member$records)) measure_clock(node)))
}

# The quickest of a few round trips gives the closest reading.
measure_clock <- function(node, trips = 3) {
  times <- vapply(seq_len(trips), function(i) {
    sent <- as.double(Sys.time())
    there <- c(call_member(node, function() as.double(Sys.time())), sent)[[1]]
    back <- as.double(Sys.time())
    c(trip = back - sent, ahead = there - (sent + back) / 2)
  }, c(trip = 0, ahead = 0))
  times[["ahead", which.min(times["trip", ])]]
}

collect_member <- function(member) {
  parts <- if (isTRUE(member$records)) {
    call_member(member$node, function() loadNamespace("nprof")$stop_member())
  }
  if (length(parts) == 0) {
    return(list(list(profile = missing_worker(member$pid, member$host), launcher = 0L)))
  }
  lapply(parts, function(part) {
    part$profile$info$started <- part$profile$info$started - member$ahead
    part
  })
}

# The `parts` of all `members` in one list, with ids that clash with no other host's.
separate_members <- function(p, members, parts) {
  processes <- function(parts) bind_rows(lapply(parts, function(part) part$profile$processes))
  shifts <- pid_shifts(c(list(p$processes), lapply(parts, processes)))[-1]
  parts <- Map(function(member, parts, shift) {
    lapply(parts, function(part) {
      # The member's own launcher is this session. Any other is on the member's host.
      is_member <- part$profile$processes$pid[[1]] %in% member$pid
      if (!is_member && part$launcher != 0) part$launcher <- part$launcher + shift
      part$profile <- shift_pids(part$profile, shift)
      part
    })
  }, members, parts, shifts)
  unlist(parts, recursive = FALSE)
}

# On a worker: records into a directory of its own, as do the processes that it forks or starts.
start_member <- function(settings, launcher) {
  if (is_sampling() || is.null(r_layout())) {
    return(FALSE)
  }
  # An earlier profile may have been interrupted before it could collect.
  dismiss_workers(session$member$invitation)
  invitation <- invite_workers(settings)
  session$member <- list(invitation = invitation, settings = settings)
  directory <- invitation$directory
  records <- !is.null(directory) && is.null(start_sampler(settings, directory, launcher))
  if (!records) dismiss_workers(invitation)
  records
}

stop_member <- function() {
  if (!is_sampling()) .Call(C_stop)
  member <- session$member
  session$member <- NULL
  on.exit(dismiss_workers(member$invitation))
  read_workers(member$invitation$directory, member$settings)
}
