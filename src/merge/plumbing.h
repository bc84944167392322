// The names that say nothing about the user's program, or that stand for something else.
#ifndef NPROF_MERGE_PLUMBING_H
#define NPROF_MERGE_PLUMBING_H

#include <stdbool.h>

// Of R's C functions.
bool plumbing_is_evaluator(const char *name);
bool plumbing_is_copy(const char *name);
// Of R's primitives.
bool plumbing_is_control(const char *name);
// Of base R's closures.
bool plumbing_is_base_helper(const char *name);
// Of nprof's closures: those that run as sampling starts and stops.
bool plumbing_is_profiler(const char *name);

#endif
