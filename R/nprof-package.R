# The package's help page and its compiled code.

#' Profile R and native code in one tree
#'
#' nprof samples a running R program, and shows its R calls and its C, C++ and Fortran frames in one
#' tree. Start with `p <- nprof(expr)`, which is [profile()] under a name that clashes with nothing,
#' and print `p`. Recording needs Linux; a saved profile can be read anywhere.
#'
#' @section Record:
#' * [profile()]: an expression, or all between [profile_start()] and [profile_stop()].
#' * [profile_script()]: a script. [profile_cluster()]: work on a cluster that already runs.
#' * [region()], [use_nprof()]: name the phases of R and of native code.
#' * [nprof_memory]: who allocates, with `memory = TRUE`.
#' * [last_profile()]: the last one, even after an error. [diagnose()]: what works on this machine.
#'
#' @section Read:
#' * [print()][print.nprof_profile]: your slowest lines, and what to trust.
#' * [summary()]: time by function, line, library, region, thread or process.
#' * [call_tree()], [callers()], [callees()]: who calls what.
#' * [listing()]: source code, with the time beside each line.
#' * [plot()][plot.nprof_profile], [explore_profile()]: pictures, and an interactive page.
#' * [compare_profiles()]: whether a change helped.
#'
#' @section Reshape and share:
#' * [subset()][subset.nprof_profile], [c()][c.nprof_profile]: a part of one, or several as one.
#' * [as.data.frame()][as.data.frame.nprof_profile], [nprof_profile]: the data itself.
#' * [write_profile()], [read_profile()]: files, and other tools' formats.
#'
#' @inheritParams profile
#' @return An [nprof_profile].
#' @useDynLib nprof, .registration = TRUE, .fixes = "C_"
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' p
#' listing(p, "simulate")
"_PACKAGE"
