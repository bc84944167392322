// What the cold path calls at run time, libunwind included. This program stands between every
// library and the functions that a handler must not reach.
#include "check.h"
#include "record/cold.h"
#include "unwind/loader.h"
#include "unwind/modules.h"
#include "unwind/places.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <libunwind.h>

static volatile unsigned forbidden_calls;

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names
#pragma GCC visibility push(default)
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void __libc_free(void *);

void *malloc(size_t bytes) {
  forbidden_calls++;
  return __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes) {
  forbidden_calls++;
  return __libc_calloc(count, bytes);
}

void *realloc(void *old, size_t bytes) {
  forbidden_calls++;
  return __libc_realloc(old, bytes);
}

void free(void *old) {
  forbidden_calls++;
  __libc_free(old);
}

int dl_iterate_phdr(void *visit, void *argument) {
  forbidden_calls++;
  return ((int (*)(void *, void *))dlsym(RTLD_NEXT, "dl_iterate_phdr"))(visit, argument);
}

void *__tls_get_addr(void *index) {
  forbidden_calls++;
  return ((void *(*)(void *))dlsym(RTLD_NEXT, "__tls_get_addr"))(index);
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)

TEST(a_call_from_within_libunwind_is_noticed) {
  unsigned before = forbidden_calls;
  CHECK(unw_create_addr_space(&(unw_accessors_t){0}, 0));
  CHECK(forbidden_calls > before);
}

TEST(describing_all_loaded_code_calls_neither_malloc_nor_the_loader) {
  enum { STEP_BYTES = 61 };
  loader_init();
  CHECK(recording_create(&recorded, NULL) && places_start());
  CHECK(dlopen("libstdc++.so.6", RTLD_LAZY) && dlopen(check_fixture("calls-gcc-O2"), RTLD_LAZY));
  modules_start(0);

  unsigned before = forbidden_calls, rules = 0;
  CHECK(modules_refresh());
  for (uint32_t id = 1; id < table_end(&recorded.modules); id++) {
    const module_row *module = modules_row(id);
    for (const module_segment *s = module->segments; s < module->segments + module->segment_count;
         s++)
      for (uint64_t at = 0; s->flags & PF_X && at < s->bytes; at += STEP_BYTES)
        rules += places_row(places_get(module->bias + s->address + at, false))->kind == RULE_PLAIN;
  }
  CHECK_EQUAL(forbidden_calls, before);
  CHECK(rules > 10000);
}

static void fail_a_call(void *unused) {
  (void)unused;
  errno = ENOENT;
}

TEST(the_cold_path_keeps_errno) {
  errno = EDOM;
  CHECK(cold_run(fail_a_call, NULL));
  CHECK_EQUAL(errno, EDOM);
}
