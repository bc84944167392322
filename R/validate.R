# The one check of a profile object, which may have been edited or have come from any file.

function_kinds <- c("R", "primitive", "native", "region", "marker")

# Columns that hold row numbers, and of which table.
profile_links <- list(
  frames = c(fn = "functions"), nodes = c(frame = "frames"),
  stacks = c(node = "nodes", thread = "threads"), timeline = c(stack = "stacks")
)
# Columns that may not be NA, beyond row numbers and amounts.
profile_required <- list(
  functions = "name", frames = c("inlined", "own", "plumbing"), nodes = "parent",
  sources = c("file", "text"), regions = "name", processes = "status", notes = "text"
)

#' Stop unless `p` is a whole profile that this version reads
#' @param arg What to call `p` in the message.
#' @return `p`, invisibly.
#' @noRd
check_profile <- function(p, arg = deparse(substitute(p))) {
  if (!inherits(p, "nprof_profile") || !is.list(p)) {
    abort_argument(arg, "a profile from nprof::profile() or read_profile()", p)
  }
  check_version(p[["version"]])
  check_info(p[["info"]])
  for (table in names(profile_tables)) check_table(p[[table]], table)
  for (table in names(profile_links)) check_links(p, table)
  parent <- p$nodes$parent
  if (min(parent, 0L) < 0L || any(parent >= seq_along(parent))) {
    abort_damaged("nodes$parent", "hold 0 or an earlier row")
  }
  if (!all(p$functions$kind %in% function_kinds)) {
    abort_damaged("functions$kind", paste("be one of", toString(dQuote(function_kinds, FALSE))))
  }
  invisible(p)
}

abort_damaged <- function(part, wanted) {
  abort(
    "profile", "The profile is damaged: `", part, "` must ", wanted, ". ",
    "Record or read it again, and use subset() to take a part of it."
  )
}

is_plain <- function(value, like, length) {
  typeof(value) == typeof(like) && !is.object(value) && is.null(dim(value)) &&
    length(value) == length
}

# A finite sum also rules out NA, and totals that overflow.
is_amount <- function(value) is.finite(sum(value)) && min(value, 0) >= 0

check_version <- function(version) {
  if (!is.numeric(version) || length(version) != 1 || !isTRUE(version >= 1)) {
    abort_damaged("version", "be a format version")
  }
  if (version > format_version) {
    abort(
      "version", "The profile has format version ", version, ", and this nprof reads up to ",
      format_version, ". Update nprof to read it."
    )
  }
}

check_info <- function(info) {
  if (!is.list(info)) abort_damaged("info", "be a list")
  for (field in names(profile_info)) {
    value <- info[[field]]
    like <- profile_info[[field]]
    part <- paste0("info$", field)
    if (!is_plain(value, like, 1)) abort_damaged(part, paste("be one", typeof(like), "value"))
    if (is.logical(value) && is.na(value)) abort_damaged(part, "be TRUE or FALSE")
    if (is.double(value) && !is_amount(value[!is.na(value)])) {
      abort_damaged(part, "be finite and not negative")
    }
  }
}

check_table <- function(rows, table) {
  if (!is.data.frame(rows) || !is.list(rows)) abort_damaged(table, "be a data frame")
  count <- nrow(rows)
  for (column in names(profile_tables[[table]])) {
    value <- .subset2(rows, column)
    like <- profile_tables[[table]][[column]]
    fault <- if (!is_plain(value, like, count)) {
      paste("be a plain", typeof(like), "column")
    } else if (is.double(value) && !is_amount(value)) {
      "be finite and not negative"
    } else if (column %in% profile_required[[table]] && anyNA(value)) {
      "have no NA"
    }
    if (!is.null(fault)) abort_damaged(paste0(table, "$", column), fault)
  }
}

check_links <- function(p, table) {
  for (column in names(profile_links[[table]])) {
    target <- profile_links[[table]][[column]]
    rows <- p[[table]][[column]]
    if (!isTRUE(min(rows, 1L) >= 1L && max(rows, 0L) <= nrow(p[[target]]))) {
      abort_damaged(paste0(table, "$", column), paste0("hold row numbers of `", target, "`"))
    }
  }
}
