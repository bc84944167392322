// Sorted address ranges, which may overlap. Runs on R's main thread, under the guard.
#include "symbols/ranges.h"

#include "symbols/guard.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };

void ranges_add(vec *ranges, uint64_t low, uint64_t high, const void *owner) {
  range added = {.low = low, .high = high, .owner = owner};
  if (!vec_append(ranges, &added, sizeof added, 1))
    guard_abandon();
}

static int compare(const void *left, const void *right) {
  const range *a = left, *b = right;
  return (a->low > b->low) - (a->low < b->low);
}

// A BLAS exports 15,000 functions, and qsort() would be most of the cost of opening it.
static bool radix_sort(range *ranges, size_t count) {
  range *spare = malloc(count * sizeof *spare), *from = ranges, *to = spare;
  if (!spare)
    return false;
  uint64_t varying = 0;
  for (size_t i = 0; i < count; i++)
    varying |= ranges[i].low ^ ranges[0].low;
  for (int shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
      starts[(from[i].low >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
      starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
      to[starts[(from[i].low >> shift) % DIGITS]++] = from[i];
    range *sorted = to;
    to = from;
    from = sorted;
  }
  if (from != ranges)
    memcpy(ranges, from, count * sizeof *ranges);
  free(spare);
  return true;
}

void ranges_sort(range *ranges, size_t count) {
  if (count > 1 && (count < DIGITS || !radix_sort(ranges, count)))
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
