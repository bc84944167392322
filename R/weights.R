# The one measure that a plot or an export shows: checking it, and its words.

weight_titles <- c(
  cpu = "CPU time", wait = "waiting time", alloc = "memory allocated",
  peak = "memory held at the peak"
)

is_bytes <- function(weight) weight %in% c("alloc", "peak")

check_weight <- function(weight, p) {
  check_choice(weight, names(weight_titles))
  if (is_bytes(weight) && !p$info$memory) {
    abort(
      "argument", "`weight = \"", weight, "\"` needs a profile of memory. ",
      "Record it with `memory = TRUE`."
    )
  }
}

amount_text <- function(amount, weight) {
  if (is_bytes(weight)) format_size(amount) else format_duration(amount)
}

weight_heading <- function(view, weight) {
  total <- sum(view$stacks[[weight]])
  paste(if (total > 0) paste(amount_text(total, weight), "of") else "No", weight_titles[[weight]])
}
