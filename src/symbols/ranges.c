// Sorted address ranges, which may overlap. Runs on R's main thread, under the guard.
#include "symbols/ranges.h"

#include "symbols/guard.h"

#include <stdlib.h>

void ranges_add(vec *ranges, uint64_t low, uint64_t high, const void *owner) {
  range added = {.low = low, .high = high, .owner = owner};
  if (!vec_append(ranges, &added, sizeof added, 1))
    guard_abandon();
}

static int compare(const void *left, const void *right) {
  const range *a = left, *b = right;
  return (a->low > b->low) - (a->low < b->low);
}

void ranges_sort(range *ranges, size_t count) {
  if (count > 1)
    qsort(ranges, count, sizeof *ranges, compare);
  uint64_t reach = 0;
  for (size_t i = 0; i < count; i++) {
    reach = ranges[i].high > reach ? ranges[i].high : reach;
    ranges[i].reach = reach;
  }
}

const range *ranges_find(const range *ranges, size_t count, uint64_t address,
                         const range *previous) {
  size_t end = previous ? (size_t)(previous - ranges) : 0;
  while (!previous && end < count) {
    size_t middle = end + (count - end) / 2;
    if (ranges[middle].low <= address)
      end = middle + 1;
    else
      count = middle;
  }
  for (; end > 0 && ranges[end - 1].reach > address; end--)
    if (ranges[end - 1].high > address)
      return &ranges[end - 1];
  return NULL;
}
