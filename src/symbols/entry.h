// The attributes of a DWARF entry. Runs on R's main thread, under the guard.
#ifndef NPROF_SYMBOLS_ENTRY_H
#define NPROF_SYMBOLS_ENTRY_H

#include "symbols/names.h"

#include <elfutils/libdw.h>

// An attribute of the entry or of one that it completes; NULL or 0 if there is none.
const char *entry_text(Dwarf_Die *entry, unsigned name);
int entry_number(Dwarf_Die *entry, unsigned name);
const char *entry_file(names *store, Dwarf_Die *entry, unsigned name);
// A file name from the unit's line table, joined to the folder that it was compiled in.
const char *entry_path(names *store, Dwarf_Die *unit, const char *file);
// Follows links of one kind to their end.
Dwarf_Die entry_follow(Dwarf_Die entry, unsigned link);
// The entry that stands in the scope where the source declares it.
Dwarf_Die entry_declaration(Dwarf_Die entry);

#endif
