// Declares tests. Each runs in a process of its own, and fails if that ends in any but the usual
// way.
#ifndef NPROF_TESTS_CHECK_H
#define NPROF_TESTS_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEST(name)                                                                                 \
  static void name(void);                                                                          \
  __attribute__((constructor)) static void name##_register(void) {                                 \
    check_register(#name, name);                                                                   \
  }                                                                                                \
  static void name(void)

#define CHECK(condition) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, #condition))
#define CHECK_NEAR(value, wanted, tolerance)                                                       \
  check_near(__FILE__, __LINE__, #value, (double)(value), (double)(wanted), (double)(tolerance))
#define CHECK_EQUAL(value, wanted) CHECK_NEAR(value, wanted, 0)

void check_register(const char *name, void (*test)(void));
__attribute__((noreturn)) void check_fail(const char *file, int line, const char *what);
void check_near(const char *file, int line, const char *what, double value, double wanted,
                double tolerance);

// A seeded number from 0 up to, but not including, `bound`.
uint64_t check_random(uint64_t *state, uint64_t bound);
// The path of a library that the Makefile has built from fixtures/. Valid until the next call.
const char *check_fixture(const char *name);
// Runs `work` on that many threads, each given its number, and `meanwhile` on this one.
void check_threads(size_t count, void (*work)(size_t), void (*meanwhile)(void));
// Runs `meanwhile` on this thread. Another holds the cold path from before then, as one that lost
// the processor there would, until it returns or that long has passed.
void check_with_cold_held(int64_t most_ns, void (*meanwhile)(void));
// Uses that much of this thread's CPU time, nearly all in user mode.
void check_burn(int64_t cpu_ns);

#endif
