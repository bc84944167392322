// The queue from any number of handlers to the one collector. Nobody waits.
#ifndef NPROF_SAMPLER_RING_H
#define NPROF_SAMPLER_RING_H

#include "sampler/capture.h"

typedef enum {
  SAMPLE_CPU,
  SAMPLE_SYSTEM, // kernel time, which the fine timer misses
  SAMPLE_WAIT,
  SAMPLE_ALLOC,
  SAMPLE_FREE, // has only a block, and no stack
  SAMPLE_BIRTH // the main thread's stack as it created `thread`
} sample_kind;

typedef struct {
  int64_t time_ns;
  union {
    int64_t weight_ns;
    uint64_t bytes; // that an allocation stands for
  };
  uint64_t fingerprint; // of what R was doing
  uint32_t thread;
  sample_kind kind;
  uint32_t block; // numbers an allocation until it is freed
} sample;

bool ring_create(void);
void ring_destroy(void);
// Sends a sample, with what is new in its stack. A full ring counts a drop, and gives false.
// Safe in the handler.
bool ring_push(const sample *s, capture *stack);
// Those who can wait leave the second half to the handlers.
bool ring_is_half_full(void);
// Takes the next sample, and puts its stack into the trie. For the collector.
bool ring_pop(sample *s, uint32_t *node);

#endif
