// Sorted address ranges, which may overlap. Runs on R's main thread, under the guard.
#ifndef NPROF_SYMBOLS_RANGES_H
#define NPROF_SYMBOLS_RANGES_H

#include "base/vec.h"

#include <stdint.h>

typedef struct {
  uint64_t low, high; // high is excluded
  uint64_t reach;     // the greatest `high` up to here
  const void *owner;
} range;

void ranges_add(vec *ranges, uint64_t low, uint64_t high, const void *owner);
void ranges_sort(range *ranges, size_t count);
// The ranges that hold `address`, latest start first: pass NULL, then the previous result.
const range *ranges_find(const range *ranges, size_t count, uint64_t address,
                         const range *previous);

#endif
