// Starts and stops sampling. On R's main thread.
#ifndef NPROF_CONTROL_SAMPLER_H
#define NPROF_CONTROL_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int64_t interval_ns;
  bool allow_fine;       // use the fine timer where the kernel allows it
  bool memory;           // record allocations too
  const char *directory; // to record into, for another process to read; or NULL
} sampler_options;

// NULL, or why it could not start; nothing is then left running. layout_find() comes first.
const char *sampler_start(const sampler_options *options);
bool sampler_is_running(void);
// Leaves the result in `recorded`, until sampler_discard() or the next start. A worker that is to
// go on in another recording passes false, so that it counts as missing if it never does.
void sampler_stop(bool is_last);
void sampler_discard(void);

#endif
