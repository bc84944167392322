# Entering and leaving a region, beside a tic and toc of rcpptimer. In the thread's CPU time.

local({
  Rcpp::sourceCpp("bench/regions.cpp", env = environment())
  # The least of several runs, since other work on the machine only ever adds.
  least_ns <- function(loop, count) min(replicate(7, loop(count)))
  empty_ns <- least_ns(empty_loop, 2e7)
  cost_ns <- function(loop, count) max(least_ns(loop, count) - empty_ns, 0)

  idle_ns <- cost_ns(region_loop, 2e7)
  p <- nprof::profile({
    profiling_ns <- cost_ns(region_loop, 5e6)
    named_ns <- cost_ns(named_loop, 5e6)
  })
  stopifnot(identical(p$regions$entries, rep(7 * 5e6, 2)))
  # rcpptimer keeps every measurement, so its runs are shorter.
  timer_ns <- cost_ns(rcpptimer_loop, 2e5)

  report("region, no profile", idle_ns, 1, "budget", "ns", 1)
  report("region, profiling", profiling_ns, 10, "budget", "ns", 1)
  report("region, profiling, beside tic and toc", profiling_ns, timer_ns, "rcpptimer", "ns", 0.2)
  report("region named at run time, profiling", named_ns, timer_ns, "rcpptimer", "ns", NA)
})
