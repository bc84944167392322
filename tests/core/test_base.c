// Growing arrays and numbered keys.
#include "base/intern.h"
#include "check.h"

#include <stdio.h>
#include <string.h>

TEST(vec_keeps_its_items_and_zeroes_new_ones) {
  vec v = {0};
  CHECK(vec_append(&v, NULL, sizeof(uint32_t), 0));
  for (uint32_t i = 0; i < 10000; i++) {
    CHECK(vec_append(&v, &i, sizeof i, 1));
    CHECK(vec_grow(&v, sizeof i, i % 3));
  }
  size_t at = 0;
  for (uint32_t i = 0; i < 10000; i++) {
    CHECK_EQUAL(VEC_AT(v, uint32_t, at++), i);
    for (uint32_t zeros = 0; zeros < i % 3; zeros++)
      CHECK_EQUAL(VEC_AT(v, uint32_t, at++), 0);
  }
  CHECK(at == v.count && !v.failed);
  vec_free(&v);
}

TEST(vec_refuses_a_size_that_overflows) {
  vec v = {0};
  CHECK(vec_append(&v, &(uint64_t){7}, 8, 1));
  CHECK(!vec_grow(&v, 8, SIZE_MAX) && !vec_grow(&v, 8, SIZE_MAX / 8 + 2));
  CHECK(v.failed && v.count == 1 && VEC_AT(v, uint64_t, 0) == 7);
  vec_free(&v);
}

TEST(intern_numbers_keys_in_the_order_first_seen) {
  enum { KEYS = 5000 };
  static uint32_t ids[KEYS];
  intern set = {0};
  uint32_t seen = 0;
  for (uint64_t i = 0, seed = 1; i < UINT64_C(4) * KEYS; i++) {
    int key = (int)check_random(&seed, KEYS);
    char text[64];
    size_t bytes = snprintf(text, sizeof text, "%*d", key % 40, key);
    CHECK_EQUAL(intern_find(&set, text, bytes), ids[key]);
    ids[key] = ids[key] ? ids[key] : ++seen;
    CHECK_EQUAL(intern_add(&set, text, bytes), ids[key]);
    const char *kept = intern_key(&set, ids[key]);
    CHECK(strcmp(kept, text) == 0 && (uintptr_t)kept % 8 == 0);
  }
  CHECK_EQUAL(intern_count(&set), seen);
  intern_free(&set);
}

TEST(intern_tells_keys_apart_by_length_alone) {
  static const char zeros[32];
  intern set = {0};
  for (size_t bytes = 0; bytes < sizeof zeros; bytes++) {
    CHECK_EQUAL(intern_add(&set, zeros, bytes), bytes + 1);
    CHECK_EQUAL(intern_key_bytes(&set, bytes + 1), bytes);
  }
  intern_free(&set);
}
