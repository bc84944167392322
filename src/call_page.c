// Packs columns of numbers as text for the page. Runs on R's main thread, and raises R errors.
#include "call_checks.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>

// JavaScript's numbers are whole and exact up to this.
#define PACKED_MAX 0x1p53

// Five bits to a character, lowest first; a sixth says that more follow. Only counts if `to` is
// NULL.
static size_t pack(const double *values, int count, double scale, char *to) {
  static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  size_t bytes = 0;
  for (int i = 0; i < count; i++) {
    double rounded = values[i] * scale + 0.5;
    uint64_t rest = rounded > 0 ? (uint64_t)fmin(rounded, PACKED_MAX) : 0;
    do {
      if (to != NULL) {
        to[bytes] = base64[(rest & 31) | (rest > 31 ? 32 : 0)];
      }
      bytes++;
      rest >>= 5;
    } while (rest > 0);
  }
  return bytes;
}

// Rounds `values * scale` to whole numbers, NA to 0. inst/viewer/data.js unpacks them.
SEXP call_page_pack(SEXP values, SEXP scale) {
  int count = checked_length(values);
  const double *numbers = checked_doubles(values, count);
  double factor = *checked_doubles(scale, 1);
  size_t bytes = pack(numbers, count, factor, NULL);
  check_memory(bytes < INT_MAX);
  char *text = R_alloc(bytes + 1, 1);
  pack(numbers, count, factor, text);
  return Rf_ScalarString(Rf_mkCharLen(text, (int)bytes));
}
