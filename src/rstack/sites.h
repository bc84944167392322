// Numbers each R function, and each position in it. Safe in the handler.
#ifndef NPROF_RSTACK_SITES_H
#define NPROF_RSTACK_SITES_H

#include "rstack/frames.h"

// The frame's row in the recording's rsites, or 0 if the cold path was busy or a table is full.
uint32_t sites_get(bool peek, const rframe *frame);

#endif
