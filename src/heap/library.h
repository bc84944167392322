// Redirects one library's imports. Runs with the loader's list locked.
#ifndef NPROF_HEAP_LIBRARY_H
#define NPROF_HEAP_LIBRARY_H

#include "heap/patches.h"

// The loader must have finished with it. Doing it twice does no harm. False if the system refused
// a change.
bool library_redirect(const patches_library *library);

#endif
