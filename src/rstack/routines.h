// The routines that a library registered with R. On R's main thread.
#ifndef NPROF_RSTACK_ROUTINES_H
#define NPROF_RSTACK_ROUTINES_H

#include "rstack/layout.h"

// `loaded` is getLoadedDLLs(), which the caller protects for as long as it asks for names.
void routines_use(robject loaded);
// The registered name of the function at this offset in the library that R has now loaded from
// `path`, or NULL. It lives as long as the library.
const char *routines_name(const char *path, uint64_t offset);

#endif
