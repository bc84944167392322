// What the dynamic loader has loaded, read without its lock. Safe in the handler, but for
// loader_init() and loader_locked_count().
#ifndef NPROF_UNWIND_LOADER_H
#define NPROF_UNWIND_LOADER_H

#include "record/clock.h"

#include <stdbool.h>

// The loader's count of libraries ever loaded, or NULL if it could not be found.
extern const volatile unsigned long long *loader_load_count;

extern char loader_program_path[];

// Finds those two. Call once, on an ordinary thread.
void loader_init(void);
// The same count, asked of the loader under its lock.
unsigned long long loader_locked_count(void);

// Changes before any code of a new library runs. With no count to read, it changes every 4 ms.
static inline uint64_t loader_generation(void) {
  return loader_load_count ? *loader_load_count : (uint64_t)clock_now_ns() >> 22;
}

typedef void loader_visitor(const char *path, uintptr_t bias, uintptr_t elf_header);

// Visits at least the libraries loaded since `generation`. False if the loader was changing its
// list, so that some may have been missed. Only inside cold_run().
bool loader_visit_since(uint64_t generation, loader_visitor *visit);

#endif
