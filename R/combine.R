# c(): one profile from several.

#' Combine profiles
#'
#' Adds up several runs, to get more samples of a short job or one picture of many. The runs follow
#' one another on the timeline. The memory peak is that of the run whose peak was highest.
#'
#' If a source file was edited between runs, its lines no longer agree, so its later versions stay
#' apart, as `job.R (2)` and so on.
#'
#' @param ... Profiles.
#' @return A profile.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' c(p, p)
c.nprof_profile <- function(...) {
  profiles <- unname(list(...))
  for (i in seq_along(profiles)) check_profile(profiles[[i]], paste0("..", i))
  processes <- lapply(profiles, function(p) p$processes[names(profile_tables$processes)])
  profiles <- Map(shift_pids, profiles, pid_shifts(processes))
  field <- function(name) unlist(lapply(profiles, function(p) p$info[[name]]))
  peaks <- vapply(profiles, function(p) sum(p$stacks$peak), 0)
  for (i in seq_along(profiles)[-which.max(peaks)]) profiles[[i]]$stacks$peak[] <- 0
  spans <- vapply(profiles, span_seconds, 0)

  p <- merge_profiles(profiles, start = cumsum(c(0, spans))[seq_along(spans)])
  p$info$elapsed <- sum(field("elapsed"))
  for (name in c("interval", "timer", "r_version")) {
    if (length(unique(field(name))) > 1) p$info[[name]] <- profile_info[[name]]
  }
  for (name in c("partial", "memory")) p$info[[name]] <- any(field(name))
  p
}

#' Merge the tables of several profiles
#' @param under For each profile, the row of the first profile's `nodes` beneath which its roots go,
#'   or 0. The first profile's own is 0.
#' @param start For each profile, the seconds to add to its timeline.
#' @return A profile with the `info` of the first. Peaks add up.
#' @noRd
merge_profiles <- function(profiles, under = 0L, start = 0) {
  profiles <- separate_sources(lapply(profiles, function(p) plain_profile(check_profile(p))))
  rows <- function(table) vapply(profiles, function(p) nrow(p[[table]]), 0L)
  each_row <- function(values, table) rep(rep_len(values, length(profiles)), rows(table))
  shift <- function(table, target) each_row(cumsum(rows(target)) - rows(target), table)

  p <- profiles[[1]]
  for (table in names(profile_tables)) p[[table]] <- bind_rows(lapply(profiles, `[[`, table))
  for (table in names(profile_links)) {
    for (column in names(profile_links[[table]])) {
      p[[table]][[column]] <- p[[table]][[column]] + shift(table, profile_links[[table]][[column]])
    }
  }
  roots <- p$nodes$parent == 0L
  p$nodes$parent <- p$nodes$parent + shift("nodes", "nodes")
  p$nodes$parent[roots] <- each_row(as.integer(under), "nodes")[roots]
  p$timeline$time <- p$timeline$time + each_row(start, "timeline")

  functions <- merge_rows(p$functions, c("name", "kind", "library", "file"))
  p$functions <- functions$rows
  p$frames$fn <- functions$id[p$frames$fn]
  frames <- merge_rows(p$frames)
  p$frames <- frames$rows
  threads <- merge_rows(p$threads, c("pid", "thread"))
  p$threads <- threads$rows
  p$stacks$thread <- threads$id[p$stacks$thread]
  p$regions <- merge_rows(p$regions, "name", "entries")$rows
  processes <- merge_rows(p$processes, c("pid", "host"))
  processes$rows$status[processes$id[p$processes$status == "missing"]] <- "missing"
  p$processes <- processes$rows
  for (table in c("sources", "libraries", "notes")) p[[table]] <- merge_rows(p[[table]])$rows
  rebuild_nodes(p, frames$id[p$nodes$frame])
}

# Renames each file whose text differs from that of the same file in an earlier profile.
separate_sources <- function(profiles) {
  sources <- lapply(profiles, `[[`, "sources")
  versions <- merge_rows(bind_rows(sources))
  names <- versions$rows$file
  if (!anyDuplicated(names)) {
    return(profiles)
  }
  for (i in which(duplicated(names))) {
    names[[i]] <- setdiff(paste0(names[[i]], " (", seq_along(names) + 1L, ")"), names)[[1]]
  }
  owner <- rep(seq_along(profiles), vapply(sources, nrow, 0L))
  Map(function(p, id) {
    old <- p$sources$file
    for (table in c("functions", "frames", "sources")) {
      at <- match(p[[table]]$file, old)
      p[[table]]$file[!is.na(at)] <- names[id][at[!is.na(at)]]
    }
    p
  }, profiles, split(versions$id, factor(owner, seq_along(profiles))))
}
