// Finds DWARF entries by address, and their parents. Runs on R's main thread, under the guard.
//
// libdw walks a whole compilation unit for either question. Here each entry's children are listed
// once, when a lookup first passes through it.
#ifndef NPROF_SYMBOLS_SCOPES_H
#define NPROF_SYMBOLS_SCOPES_H

#include "base/intern.h"

#include <elfutils/libdw.h>

// All zeros but `dwarf` is an empty index.
typedef struct {
  Dwarf *dwarf;
  intern keys; // which lists have been made
  vec lists;   // for each key, where its list lies in `ranges`
  vec ranges;
} scopes;

// The compilation unit that holds `address`. Below `*discarded_end` its line table is mixed with
// that of functions which the linker dropped.
bool scopes_unit(scopes *index, uint64_t address, Dwarf_Die *unit, uint64_t *discarded_end);
// The function of that unit that holds `address`.
bool scopes_function(scopes *index, Dwarf_Die *unit, uint64_t address, Dwarf_Die *function);
// The call, inlined directly into `caller`, that holds `address`.
bool scopes_inlined(scopes *index, Dwarf_Die *caller, uint64_t address, Dwarf_Die *callee);
// False for an entry at the top of its unit. `parent` may be `child`.
bool scopes_parent(scopes *index, Dwarf_Die *child, Dwarf_Die *parent);
void scopes_free(scopes *index);

#endif
