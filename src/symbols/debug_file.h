// Finds the separate files that hold a library's debug data. Runs on R's main thread, under the
// guard.
#ifndef NPROF_SYMBOLS_DEBUG_FILE_H
#define NPROF_SYMBOLS_DEBUG_FILE_H

#include "base/vec.h"
#include "symbols/binary.h"

#include <elfutils/libdw.h>
#include <limits.h>

typedef struct {
  bool debuginfod;
  char path[PATH_MAX]; // of the library, and then of the last file found
  vec tried;           // every path tried, each ended by a NUL
  uint64_t state;      // a hash of what was at those paths
} debug_search;

// The debug file of `library`, by build id or debug link. One that does not match is never taken.
bool debug_file_find(debug_search *search, const binary *library, binary *found);
// The file that dwz moved the shared parts of some debug data to.
bool debug_file_find_shared(debug_search *search, const char *name, const void *build_id,
                            size_t id_bytes, binary *found);
// Whether a file has since come, gone or changed where the search looked. Needs no guard.
bool debug_file_changed(const debug_search *search);

#endif
