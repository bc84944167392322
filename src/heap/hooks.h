// The functions that stand in for the allocator's and the loader's. They are harmless at any time.
#ifndef NPROF_HEAP_HOOKS_H
#define NPROF_HEAP_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char *name;
  void *replacement;
  void *_Atomic *target; // what the name stands for in the global scope; NULL if it is left alone
  bool wraps_malloc;     // as the C and C++ runtimes define it, so that it is counted there
  bool is_loader_call;   // not the allocator's
} hook;

extern const hook hooks[];
// The first byte of a replacement allocator such as jemalloc, or 0.
extern uintptr_t hooks_allocator;

// Finds the targets, the first time. On R's main thread.
void hooks_resolve(void);
// The hook for an imported symbol, or NULL.
const hook *hooks_find(const char *name);

#endif
