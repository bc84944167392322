# as.data.frame(): every frame of every stack.

# About 10 GB of data frame.
data_frame_rows_max <- 1e8

#' A profile as one data frame
#'
#' One row for each frame of each distinct stack, for analyses of your own.
#'
#' @inheritParams summary
#' @param x A profile.
#' @param row.names,optional,... Not used.
#' @return A data frame of at most 100 million rows.
#' * `stack`, `depth`, `leaf`: the stack's id, the frame's position in it (1 at the root), and
#'   whether it is the last.
#' * `name`: what you would call it. A function whose name is nowhere to be had goes by its library
#'   and the offset of its start, as in `OpenMx.so+0x1a2b30`.
#' * `symbol`: a native function's full demangled name.
#' * `kind`: `"R"`, `"primitive"` (R's builtins and internals), `"native"`, `"region"` or `"marker"`
#'   (see [nprof_profile]).
#' * `library`: the package of an R function, or the shared object of a native one.
#' * `file`, `line`: the line executing in this frame.
#' * `inlined`, `own`: whether the compiler inlined the frame, and whether it is your own code.
#' * `pid`, `thread`: the process and thread, as the kernel numbers them.
#' * `samples`, `cpu`, `wait`: the stack's samples, CPU seconds and waiting seconds. They repeat on
#'   each of its rows, so sum them where `leaf`.
#' * `alloc`, `peak`: if memory was recorded, the bytes that the stack allocated, and that it held
#'   when the total was highest.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' frames <- as.data.frame(p)
#' with(frames[frames$leaf, ], tapply(cpu, kind, sum))
as.data.frame.nprof_profile <- function(x, row.names = NULL, # nolint: object_name_linter.
                                        optional = FALSE, ..., frames = "user", own = NULL) {
  view <- profile_view(x, frames, own)
  stacks <- view$stacks
  depth <- .Call(C_tree_depths, view$nodes$parent)[stacks$node]
  rows <- sum(as.double(depth))
  if (rows > data_frame_rows_max) {
    abort(
      "limit", "The data frame would have ", format_count(rows), " rows, and the limit is ",
      format_count(data_frame_rows_max), ". Use subset() first, or summary()."
    )
  }
  frame <- view$nodes$frame[.Call(C_tree_paths, view$nodes$parent, stacks$node)]
  by_frame <- c(
    take_rows(view$functions[c("name", "symbol", "kind", "library")], view$frames$fn),
    view$frames[c("file", "line", "inlined", "own")]
  )
  known <- !is.na(view$frames$symbol)
  by_frame$symbol[known] <- view$frames$symbol[known]
  by_stack <- c(
    take_rows(view$threads[c("pid", "thread")], stacks$thread),
    stacks[c("samples", "cpu", "wait", if (view$info$memory) c("alloc", "peak"))]
  )
  place <- list(
    stack = rep.int(seq_along(depth), depth), depth = sequence(depth),
    leaf = replace(logical(rows), cumsum(depth), TRUE)
  )
  list2DF(c(place, take_rows(by_frame, frame), lapply(by_stack, rep.int, depth)))
}
