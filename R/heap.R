# The manual of memory profiles.

#' Profiling memory
#'
#' `profile(expr, memory = TRUE)` also records who allocates memory, in R, C, C++ and Fortran alike,
#' on every thread. It needs no `LD_PRELOAD`, restart or rebuild. Every reader then has two more
#' measures, in bytes:
#'
#' * `alloc`: what a stack allocated in all, whether or not it was freed. A `realloc` counts as a
#'   new block of the new size.
#' * `peak`: what it held at the moment when the total was highest. Only blocks allocated during the
#'   profile count. R's garbage is held until it is collected. Each worker process has a peak of its
#'   own, and the profile shows their sum.
#'
#' `print()` lists the lines with the most of each. [plot()][plot.nprof_profile] and
#' [write_profile()] take `weight = "alloc"` or `"peak"`. Copies that R makes of its own objects, as
#' when a shared vector is modified, end in the marker `<copy>`.
#'
#' @section Method:
#' While the profile runs, each library's calls to `malloc`, `calloc`, `realloc`, `reallocarray`,
#' `posix_memalign`, `aligned_alloc`, `memalign`, `valloc`, `pvalloc`, `free`, `new` and `delete`
#' pass through nprof on their way to the allocator in use, which may be jemalloc or tcmalloc. At
#' the stop they are put back. With `memory = FALSE` nothing is touched.
#'
#' A block of 256 KiB or more is always recorded, at its exact size. Smaller ones are sampled by
#' bytes: one byte is drawn at random from each stride of the bytes that a thread allocates, and its
#' block stands for the stride. The stride starts at 4 KiB, and grows up to 256 KiB while recording
#' takes more than about 1% of the thread's time. At the longest stride, a line that allocates many
#' small blocks in a row is right to within 0.5 MB. One that takes turns with other lines has a
#' standard error of 5% at 100 MB, and of 1.6% at 1 GB.
#'
#' Recording takes a few microseconds for each recorded block. That time, like the few nanoseconds
#' for every other block, goes to the line that allocates.
#'
#' @section What is not seen:
#' * R objects of up to 128 bytes. R keeps them in pages of 8 KB, which it reuses: a new page is
#'   charged to the code that happens to need it.
#' * Likewise, blocks that a library hands out from its own pool, or from an allocator that is
#'   private to it, such as TBB's or Arrow's.
#' * Memory from `mmap`, such as OpenBLAS's buffers, and the stack, where Armadillo keeps small
#'   matrices and Fortran its automatic arrays. Bytes are those asked for, not those touched.
#' * Calls through a pointer to `malloc` or `free`. A program may compare such pointers, so nprof
#'   leaves them alone. A block that is freed that way counts as held until its address is used
#'   again. On aarch64, the same goes for direct calls in a library that takes such a pointer and is
#'   built with `-fno-plt`.
#' * What a library allocates while it is being loaded. It is covered from when `dlopen` returns or,
#'   if it is found through the loading code's own `RUNPATH` or `$ORIGIN`, from the next `dlsym`.
#'
#' Up to 4 million recorded blocks can be held at once.
#'
#' @name nprof_memory
#' @examplesIf !is.null(nprof:::r_layout())
#' centre <- function(x) {
#'   x[1] <- 0
#'   x - mean(x)
#' }
#' x <- runif(1e6)
#' p <- nprof::profile(for (i in 1:20) centre(x), memory = TRUE)
#' p
#' plot(p, weight = "alloc")
NULL
