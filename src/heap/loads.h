// Notices libraries that are loaded during the profile. Runs on whichever thread loads them.
#ifndef NPROF_HEAP_LOADS_H
#define NPROF_HEAP_LOADS_H

extern void *_Atomic loads_real_dlopen, *_Atomic loads_real_dlsym;

// Both real functions take their search path from their return address. So these stand-ins, written
// for each processor, ask the functions below where to go, and jump there.
void loads_dlopen(void);
void loads_dlsym(void);

void *loads_route_dlopen(const char *name, const void *caller);
void *loads_route_dlsym(void);

#endif
