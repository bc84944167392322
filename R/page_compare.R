# What the page is told of a comparison.

# Each node of the comparison's tree stands as a stack, and each function as a frame.
comparison_data <- function(comparison, own) {
  profiles <- compared_profiles(comparison, "p")
  views <- c(user = "user", all = "all")
  trees <- lapply(views, comparison_tree, comparison = comparison, own = own)
  functions <- bind_rows(lapply(trees, `[`, c("name", "kind", "library", "own")))
  functions <- merge_rows(functions, c("name", "kind", "library"))$rows
  count <- nrow(functions)
  keys <- function(rows) function_keys(list(functions = rows))
  function_of <- function(rows) {
    distinct <- merge_rows(rows[c("name", "kind", "library")])
    match(keys(distinct$rows), keys(functions))[distinct$id]
  }

  data <- page_data(new_profile(), NULL)
  data$text <- comparison_text(profiles, own)
  data$functions <- page_functions(
    new_table(profile_tables$functions, functions), functions$own,
    files = NA
  )
  data$frames <- list(fn = seq_len(count) - 1L, file = integer(count), line = integer(count))
  data$threads <- list(pid = 0L, label = "")
  data$views <- lapply(trees, function(tree) {
    sides <- list(before = tree$self_before, after = tree$self_after)
    amounts <- lapply(c(list(both = sides$before + sides$after), sides), nanoseconds)
    page_view(list(parent = tree$parent, frame = function_of(tree)), seq_len(nrow(tree)), amounts)
  })
  data$changes <- lapply(views, function(frames) {
    rows <- compare_profiles(profiles$before, profiles$after, frames, own)
    list(
      fn = function_of(rows) - 1L, before = nanoseconds(rows$before),
      after = nanoseconds(rows$after), significant = rows$significant,
      noise = scaled(tree_noise_factors(trees[[frames]]), 1e9)
    )
  })
  data
}

tree_noise_factors <- function(tree) {
  roots <- take_rows(tree, which(tree$parent == 0L))
  samples <- max(sum(roots$samples_before, roots$samples_after), 1)
  unlist(noise_factors((tree$before + tree$after) / 2, sum(roots$before, roots$after) / samples))
}

comparison_text <- function(profiles, own) {
  notes <- Map(function(p, side) {
    whole <- profile_view(p, "all", own)
    paste0(side, page_notes(fold_plumbing(whole), whole, own_charges(whole)), recycle0 = TRUE)
  }, profiles, c("Before: ", "After: "))
  changes <- run_changes(profiles)
  list(headline = gsub("->", "\u2192", toString(changes)), notes = as.character(unlist(notes)))
}
