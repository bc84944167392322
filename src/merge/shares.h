// Reconciles the samples with the kernel's CPU clocks, so that no time is lost or made up. On R's
// main thread.
#ifndef NPROF_MERGE_SHARES_H
#define NPROF_MERGE_SHARES_H

#include "record/recording.h"

typedef struct {
  double sampled_ns, system_ns; // the sums of its stacks' weights, which the caller fills in
  double sampled_factor, system_factor; // what each of those is worth
  double unsampled_ns;
} thread_share;

// `shares` has an element for each row of the recording's threads. Row 0 gets the time of threads
// that were never seen, or only too briefly to sample.
void shares_reconcile(const recording *r, thread_share *shares);

#endif
