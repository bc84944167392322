# What a recording lacks, in words.

loss_notes <- c(
  dropped = paste(
    "Some samples came faster than they could be stored. Their time is shared among the rest or",
    "shown as <unsampled>. Use a longer `interval`."
  ),
  skipped = paste(
    "Sampling stacks this deep cost too much for the interval, so nprof took fewer samples.",
    "Totals are right."
  ),
  deep = paste(
    "Some stacks were past the depth limit (16,384 R calls; 65,536 native frames, or 4,096 off the",
    "main thread). Both ends are kept, with <truncated> between them."
  ),
  unarmed = paste(
    "Some threads could not be given a timer (the limits are 4,096 at once, 65,535 in all, and",
    "`ulimit -i`). Their time is <unsampled>."
  ),
  small_stack = paste(
    "Some threads have under 24 kB of stack, where a signal might overflow it. Their time is",
    "<unsampled>. Give them more with pthread_attr_setstacksize()."
  ),
  no_proc = paste(
    "/proc/self/task could not be read, so other threads and waiting may show as <unsampled>.",
    "Mount /proc, or raise `ulimit -n`."
  ),
  heap_blocks = paste(
    "More than 4 million recorded blocks were held at once. The rest count as allocated, but are",
    "missing from the peak."
  ),
  heap_stalled = "An allocation could not be stored, so bytes cover only the time before.",
  heap_refused = paste(
    "Some of a library's calls to the allocator could not be redirected. What they allocated is",
    "missing, and what they freed may count towards the peak."
  ),
  signal = "Other libraries took every signal that nprof can use. Later time is <unsampled>.",
  regions = "Regions were nested more than 256 deep. Deeper ones are counted, but have no frames."
)

full_notes <- c(
  stacks = "The limit of 2 million distinct stacks was reached. New ones are <unsampled>.",
  nodes = "The limit of 7 million nodes in the call tree was reached. New stacks are <truncated>.",
  regions = "The limit of 4,095 region names was reached. Later ones are not shown.",
  other = "A table of names or addresses, or a worker's disk, was full. New frames are <truncated>."
)

layout_notes <- c(
  calls = "This R does not keep its calls as nprof expects, so only native frames were recorded.",
  lines = "This R does not keep source references as nprof expects, so R frames have no lines.",
  bytecode_lines = "The position in byte code could not be read, so compiled R code has no lines.",
  primitives = "R's table of primitives could not be read, so their time goes to their callers.",
  collector = "R's garbage collector could not be found, so its time may go to its callers."
)

#' The `notes` table
#' @param losses How often each kind of loss happened, and a `full` for each table that filled up.
#' @param samples The number of samples taken.
#' @param layout From r_layout().
#' @noRd
recording_notes <- function(losses, samples, layout) {
  # A few skipped samples distort nothing.
  if (isTRUE(losses$skipped < samples / 20)) losses$skipped <- NULL
  full <- setdiff(unlist(losses[names(losses) == "full"]), c("threads", "moments"))
  full <- unique(replace(full, !full %in% names(full_notes), "other"))
  unread <- if (layout[["calls"]]) names(layout)[!layout] else "calls"
  lost <- intersect(names(losses), names(loss_notes))
  list(
    topic = c(lost, rep("limit", length(full)), rep("layout", length(unread))),
    text = unname(c(loss_notes[lost], full_notes[as.character(full)], layout_notes[unread]))
  )
}
