// The short name in a mangled C++ symbol. A pure function.
#ifndef NPROF_SYMBOLS_MANGLED_H
#define NPROF_SYMBOLS_MANGLED_H

#include "symbols/short_name.h"

#include <stdbool.h>

// Adds the function's name, with its namespaces and classes. `demangled` may be NULL: it only
// supplies the type of a conversion operator. False if `symbol` is not a mangled function name.
bool mangled_name(const char *symbol, const char *demangled, short_name *name);

#endif
