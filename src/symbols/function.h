// Names a function from its DWARF entry. Runs on R's main thread, under the guard.
#ifndef NPROF_SYMBOLS_FUNCTION_H
#define NPROF_SYMBOLS_FUNCTION_H

#include "symbols/debug_info.h"

// A frame for a function of `unit`, or for an inlined call, with no `file` or `line` yet.
symbols_frame function_describe(debug_info *debug, Dwarf_Die *unit, Dwarf_Die *scope, bool inlined);
// Whether the compiler made the function out of an OpenMP region.
bool function_is_outlined(Dwarf_Die *function);

#endif
