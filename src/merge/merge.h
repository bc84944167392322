// Turns a recording into a profile. On R's main thread, after sampling has stopped.
#ifndef NPROF_MERGE_MERGE_H
#define NPROF_MERGE_MERGE_H

#include "merge/merged.h"
#include "record/recording.h"
#include "rstack/layout.h"

// `out` starts as all zeros, and its owner frees it. False if memory ran out. See bindings_init()
// for `base_names`, and symbols_open() for `debuginfod`.
bool merge_recording(merged *out, const recording *from, robject base_names, bool debuginfod);

#endif
