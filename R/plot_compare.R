# The differential flame graph, and its data.

#' The call trees of a comparison's two profiles, laid over each other
#' @param weight Which of `measures` to compare.
#' @return A row for each node of either tree: `parent` (an earlier row or 0), `depth`, the
#'   function's `name`, `kind`, `library` and whether it is `own`; the totals `before` and `after`,
#'   and likewise `self_before`, `self_after`, `samples_before` and `samples_after`.
#' @noRd
comparison_tree <- function(comparison, frames = "user", own = NULL, weight = "cpu") {
  views <- lapply(c("after", "before"), function(side) {
    view <- profile_view(attr(comparison, side), frames, own)
    check_weight(weight, view)
    view$stacks$samples <- view$stacks$samples * (view$stacks[[weight]] > 0)
    view
  })
  trees <- lapply(views, function_tree)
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

#' @rdname plot.nprof_profile
#' @export
plot.nprof_comparison <- function(x, type = "flame", weight = "cpu", frames = "user", own = NULL,
                                  main = NULL, ...) {
  check_choice(type, "flame")
  compared_profiles(x, "x")
  changes <- comparison_tree(x, frames, own, weight = weight)
  change <- changes$after - changes$before
  larger <- pmax(changes$before, changes$after)
  # Allocations are sampled by bytes, which `samples` does not count.
  real <- if (is_bytes(weight)) abs(change) > run_to_run_share * larger else exceeds_noise(changes)
  tree <- list(
    # Both sides, so that what has gone still shows.
    parent = changes$parent, width = changes$before + changes$after, label = changes$name,
    own = changes$own, colour = change_shades(real * change / larger),
    detail = function(rows) {
      text <- paste0(ifelse(change[rows] > 0, "+", ""), amount_text(change[rows], weight))
      replace(text, change[rows] == 0, "")
    }
  )
  totals <- colSums(changes[changes$parent == 0L, c("before", "after")])
  totals <- amount_text(totals, weight)
  title <- paste(totals[[1]], "of", weight_titles[[weight]], "before,", totals[[2]], "after")
  legend <- stats::setNames(change_colours$light, c("less", "no clear change", "more"))
  with_page(main, function(page) {
    draw_flame_tree(page, tree, title, function(colours) legend, "Width is before plus after.")
  })
  invisible(x)
}

exceeds_noise <- function(x) {
  pooled <- (x$before + x$after) / 2
  sample_seconds <- 2 * pooled / pmax(x$samples_before + x$samples_after, 1)
  abs(x$after - x$before) > noise_limit(pooled, sample_seconds)
}

# `change` runs from -1, all gone, to 1, all new.
change_shades <- function(change) {
  shades <- grDevices::colorRampPalette(change_colours$light)(21)
  change[is.na(change)] <- 0
  shades[11 + round(10 * sign(change) * sqrt(abs(change)))]
}
