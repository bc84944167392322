// Stand-ins for malloc and its family. Each runs on whichever thread allocates or frees, calls the
// real function from its own frame, and leaves all else to other frames: the merge relies on that.
#include "heap/hooks.h"

#include "heap/blocks.h"
#include "heap/draw.h"
#include "heap/loads.h"
#include "heap/watch.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>

#define INLINE __attribute__((always_inline)) static inline

INLINE void freed(const void *block, uint64_t serial) {
  if (blocks_may_hold((uintptr_t)block))
    watch_free((uintptr_t)block, serial);
}

// Inlined, so that the caller is the hook's.
INLINE void *allocated(void *block, size_t bytes) {
  if (!block)
    return NULL;
  // A block that was recorded at this address has been freed unseen.
  freed(block, UINT64_MAX);
  if (!draw_skips(bytes))
    watch_allocation((uintptr_t)block, bytes, ARCH_CALLER());
  return block;
}

// By now another thread may have been given the old address, for a block newer than `serial`.
INLINE void *resized(const void *old, uint64_t serial, void *block, size_t bytes) {
  if (block || !bytes)
    freed(old, serial);
  return allocated(block, bytes);
}

// Each function, and whether the runtimes define it by a call to another. Every parameter is a
// word, so one signature serves all the forms of new, and one all those of delete.
#define ALLOCATORS(X)                                                                              \
  X(malloc, a, false)                                                                              \
  X(calloc, (a * b), false)                                                                        \
  X(aligned_alloc, b, false)                                                                       \
  X(memalign, b, false)                                                                            \
  X(valloc, a, false)                                                                              \
  X(pvalloc, a, false)                                                                             \
  NEW_FORMS(X, _Znwm)                                                                              \
  NEW_FORMS(X, _Znam)
#define NEW_FORMS(X, name)                                                                         \
  X(name, a, true)                                                                                 \
  X(name##RKSt9nothrow_t, a, true)                                                                 \
  X(name##St11align_val_t, a, true)                                                                \
  X(name##St11align_val_tRKSt9nothrow_t, a, true)
#define RELEASERS(X)                                                                               \
  X(free, , false)                                                                                 \
  DELETE_FORMS(X, _ZdlPv)                                                                          \
  DELETE_FORMS(X, _ZdaPv)
#define DELETE_FORMS(X, name)                                                                      \
  NEW_FORMS(X, name)                                                                               \
  X(name##m, , true)                                                                               \
  X(name##mSt11align_val_t, , true)
#define OTHERS(X)                                                                                  \
  X(realloc, , false)                                                                              \
  X(reallocarray, , true)                                                                          \
  X(posix_memalign, , false)

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the C++ ABI's
#define X(name, bytes, wraps) static void *_Atomic real_##name;
ALLOCATORS(X)
RELEASERS(X)
OTHERS(X)
#undef X

#define X(name, bytes, wraps)                                                                      \
  static void *hook_##name(size_t a, size_t b, size_t c) {                                         \
    return allocated(((void *(*)(size_t, size_t, size_t))real_##name)(a, b, c), bytes);            \
  }
ALLOCATORS(X)
#undef X

#define X(name, bytes, wraps)                                                                      \
  static void hook_##name(void *block, size_t b, size_t c) {                                       \
    freed(block, UINT64_MAX);                                                                      \
    ((void (*)(void *, size_t, size_t))real_##name)(block, b, c);                                  \
  }
RELEASERS(X)
#undef X
// NOLINTEND(bugprone-reserved-identifier)

static void *hook_realloc(void *old, size_t bytes) {
  uint64_t serial = blocks_serial;
  return resized(old, serial, ((void *(*)(void *, size_t))real_realloc)(old, bytes), bytes);
}

static void *hook_reallocarray(void *old, size_t count, size_t each) {
  uint64_t serial = blocks_serial;
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, each, &bytes))
    bytes = SIZE_MAX;
  void *block = ((void *(*)(void *, size_t, size_t))real_reallocarray)(old, count, each);
  return resized(old, serial, block, bytes);
}

static int hook_posix_memalign(void **block, size_t alignment, size_t bytes) {
  int error = ((int (*)(void **, size_t, size_t))real_posix_memalign)(block, alignment, bytes);
  if (!error)
    allocated(*block, bytes);
  return error;
}

#define X(name, bytes, wraps) {#name, (void *)hook_##name, &real_##name, wraps, false},
const hook hooks[] = {{"dlopen", (void *)loads_dlopen, &loads_real_dlopen, false, true},
                      {"dlsym", (void *)loads_dlsym, &loads_real_dlsym, false, true},
                      ALLOCATORS(X) RELEASERS(X) OTHERS(X){0}};
#undef X

uintptr_t hooks_allocator;

static uintptr_t library_of(const void *address) {
  Dl_info info;
  return address && dladdr(address, &info) ? (uintptr_t)info.dli_fbase : 0;
}

void hooks_resolve(void) {
  if (real_malloc)
    return;
  uintptr_t allocator = library_of(dlsym(RTLD_DEFAULT, "malloc"));
  hooks_allocator = allocator == library_of(gnu_get_libc_version()) ? 0 : allocator;
  for (const hook *h = hooks; h->name; h++) {
    void *target = dlsym(RTLD_DEFAULT, h->name);
    if (!h->wraps_malloc || library_of(target) == hooks_allocator)
      *h->target = target;
  }
}

const hook *hooks_find(const char *name) {
  for (const hook *h = hooks; h->name; h++)
    if (*h->target && name[0] == h->name[0] && strcmp(name, h->name) == 0)
      return h;
  return NULL;
}
