# The differential flame graph, and its data.

#' The call trees of a comparison's two profiles, laid over each other
#' @param weight Which of `measures` to compare.
#' @return A row for each node of either tree: `parent` (an earlier row or 0), `depth`, the
#'   function's `name`, `kind`, `library` and whether it is `own`; the totals `before` and `after`,
#'   and likewise `self_before`, `self_after`, `samples_before` and `samples_after`.
#' @noRd
comparison_tree <- function(comparison, frames = "user", own = NULL, inverted = FALSE,
                            weight = "cpu") {
  views <- lapply(c("after", "before"), function(x) profile_view(attr(comparison, x), frames, own))
  trees <- lapply(views, function_tree, inverted = inverted)
  fns <- bind_rows(lapply(views, function(view) {
    c(view$functions[c("name", "kind", "library")], list(own = own_functions(view)))
  }))
  keys <- unlist(lapply(views, function_keys))
  after <- trees[[1]]
  before <- trees[[2]]
  merged <- .Call(
    C_tree_merge, c(after$parent, before$parent + nrow(after) * (before$parent > 0L)),
    match(keys, keys)[c(after$fn, before$fn + nrow(views[[1]]$functions))],
    seq_len(nrow(after) + nrow(before))
  )
  sums <- function(tree, offset, names) {
    columns <- tree[paste0(c("total_", "self_", "total_"), c(weight, weight, "samples"))]
    group <- merged$ends[offset + seq_len(nrow(tree))]
    stats::setNames(group_sums(columns, group, length(merged$key)), names)
  }
  list2DF(c(
    list(parent = merged$parent, depth = .Call(C_tree_depths, merged$parent)),
    take_rows(fns, merged$key),
    sums(before, nrow(after), c("before", "self_before", "samples_before")),
    sums(after, 0L, c("after", "self_after", "samples_after"))
  ))
}
