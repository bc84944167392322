// The loops that regions.R times. Each returns the thread's CPU nanoseconds for one turn.
// [[Rcpp::depends(nprof, rcpptimer)]]
// [[Rcpp::plugins(cpp17)]]
#include <nprof.h>
#include <rcpptimer.h>

#include <ctime>

static double cpu_ns() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e9 * double(now.tv_sec) + double(now.tv_nsec);
}

// Stands for the work in a region, which may change any memory.
static inline void work() {
  __asm__ volatile("" ::: "memory");
}

template <typename Body> static double time_turns(int count, Body body) {
  double start_ns = cpu_ns();
  for (int i = 0; i < count; i++)
    body();
  return (cpu_ns() - start_ns) / count;
}

// [[Rcpp::export]]
double empty_loop(int count) {
  return time_turns(count, [] { work(); });
}

// [[Rcpp::export]]
double region_loop(int count) {
  return time_turns(count, [] {
    NPROF_SCOPE("solve");
    work();
  });
}

// [[Rcpp::export]]
double named_loop(int count) {
  return time_turns(count, [] {
    NPROF_SCOPE_NAMED("assemble");
    work();
  });
}

// [[Rcpp::export]]
double rcpptimer_loop(int count) {
  Rcpp::Timer timer;
  timer.autoreturn = false;
  return time_turns(count, [&] {
    timer.tic("solve");
    work();
    timer.toc("solve");
  });
}
