# The profile object: its tables and their columns.

#' The profile object
#'
#' A profile, of class `nprof_profile`, is a list of plain vectors and data frames. Save it with
#' [saveRDS()] and read it anywhere: it needs neither the profiled libraries nor their sources.
#' Most work is easier with [as.data.frame()][as.data.frame.nprof_profile] than with these tables.
#'
#' Times are in seconds and sizes in bytes. A column named after a table holds row numbers in it.
#'
#' * `version`: the format version, `1L`.
#' * `info`: a list. `started` (seconds since 1970), `elapsed`, the requested `interval`, `timer`
#'   (`"fine"`, `"tick"`, or `NA` when not recorded by nprof), `partial` (an error or interrupt
#'   ended it), `memory` (allocations were recorded) and `r_version`.
#' * `functions`: `name`, `symbol`, `kind`, `library`, the R `package` that it belongs to, and the
#'   `file` and `line` of its definition. Rows differ in `name`, `kind`, `library` or `file`.
#' * `frames`: a position in a function. `fn` (a row of `functions`), the `symbol` of this
#'   overload or instance of it, the `file` and `line` executing, and whether it is `inlined`, the
#'   user's `own` code, or `plumbing` that `frames = "user"` folds away.
#' * `nodes`: the call tree. Each has a `frame` and a `parent`, which is an earlier row or 0.
#' * `threads`: `pid`, `thread` (the kernel's id) and `name`.
#' * `stacks`: one row for each `node` that a `thread` was seen at, with `samples`, `cpu`, `wait`,
#'   `alloc` and `peak`. These totals are exact. A waiting stack ends in `<wait>` and has no `cpu`.
#' * `timeline`: when each `stack` ran or waited: the `time` since the start, and the `duration`
#'   that the row stands for. A long run is thinned, so use `stacks` for totals. It may be empty.
#' * `sources`: the `file` and `text` (UTF-8, lines ended by `"\n"`) of the user's sampled files.
#' * `libraries`: each sampled shared object's `library` name, `path` and `package`, and whether it
#'   had full symbol `names`, had source `lines`, and was `optimised`.
#' * `regions`: each region's `name` and exact number of `entries`.
#' * `processes`: each R process's `pid` and `host`, and its `status`: `"main"`, `"worker"`, or
#'   `"missing"` for a worker whose profile is lost in whole or in part. Where two hosts use one id,
#'   the later one's process and thread ids have a multiple of 10,000,000 added.
#' * `notes`: what the profile lacks and why, as a `topic` and a sentence of `text`.
#'
#' @section Markers:
#' Functions of kind `"marker"` stand for what is not a call.
#'
#' * `<GC>`: R's garbage collector.
#' * `<copy>`: R copying one of its own objects.
#' * `<wait>`: the main thread was blocked.
#' * `<OpenMP spin>`, `<OpenBLAS spin>`, `<TBB spin>`: a thread burning CPU while it waits for work.
#' * `<truncated>`: frames are missing here.
#' * `<unsampled>`: time that was used but has no stack.
#'
#' The R function `<top level>` holds the lines of the profiled expression itself.
#'
#' @name nprof_profile
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' head(p$functions)
NULL

# Every released version must open whole in every later one: tests keep a file of each.
format_version <- 1L

# Each column's default, which also gives its type.
profile_info <- list(
  started = NA_real_, elapsed = NA_real_, interval = NA_real_, timer = NA_character_,
  partial = FALSE, memory = FALSE, r_version = NA_character_
)
profile_tables <- list(
  functions = list(
    name = NA_character_, symbol = NA_character_, kind = "R", library = NA_character_,
    package = NA_character_, file = NA_character_, line = NA_integer_
  ),
  frames = list(
    fn = NA_integer_, symbol = NA_character_, file = NA_character_, line = NA_integer_,
    inlined = FALSE, own = FALSE, plumbing = FALSE
  ),
  nodes = list(parent = 0L, frame = NA_integer_),
  threads = list(pid = NA_integer_, thread = NA_integer_, name = NA_character_),
  stacks = list(
    node = NA_integer_, thread = 1L, samples = 0, cpu = 0, wait = 0, alloc = 0, peak = 0
  ),
  timeline = list(stack = NA_integer_, time = 0, duration = 0),
  sources = list(file = NA_character_, text = NA_character_),
  libraries = list(
    library = NA_character_, path = NA_character_, package = NA_character_,
    names = NA, lines = NA, optimised = NA
  ),
  regions = list(name = NA_character_, entries = 0),
  processes = list(pid = NA_integer_, host = NA_character_, status = "main"),
  notes = list(topic = NA_character_, text = NA_character_)
)

#' Make a profile
#' @param parts A list with `info` and any of the tables, each a list of equally long columns. What
#'   is left out takes its default.
#' @noRd
new_profile <- function(parts = list()) {
  info <- profile_info
  info[names(parts$info)] <- parts$info
  tables <- Map(new_table, profile_tables, parts[names(profile_tables)])
  structure(c(list(version = format_version, info = info), tables), class = "nprof_profile")
}

new_table <- function(defaults, columns) {
  absent <- defaults[!names(defaults) %in% names(columns)]
  as_table(c(as.list(columns), lapply(absent, rep, max(0L, lengths(columns))))[names(defaults)])
}
