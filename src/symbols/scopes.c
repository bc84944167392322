// Finds DWARF entries by address, and their parents. Runs on R's main thread, under the guard.
#include "symbols/scopes.h"

#include "symbols/guard.h"
#include "symbols/ranges.h"

#include <dwarf.h>

enum { MAX_NESTING = 128 };

typedef enum {
  UNITS,         // by code address: every compilation unit
  FUNCTIONS,     // a unit's functions, but for those inside types and other functions
  ALL_FUNCTIONS, // with those, which takes a walk of the whole unit
  INLINED,       // the calls inlined directly into a function
  CHILDREN       // by position in the debug data: the children that have children
} list_kind;

typedef struct {
  size_t first, count;
  uint64_t discarded_end;
} list;

typedef struct {
  scopes *index;
  list_kind kind;
  uint64_t discarded_end;
  const void *furthest; // damaged links can point backwards; a walk only ever moves on
} walk;

static void add_code(walk *w, Dwarf_Die *entry) {
  Dwarf_Addr base, low, high;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &low, &high)) > 0;) {
    // Linkers put the functions that they drop at 0 or 1, where the ELF header is.
    if (low <= 1)
      w->discarded_end = high > w->discarded_end ? high : w->discarded_end;
    else if (low < high)
      ranges_add(&w->index->ranges, low, high, entry->addr);
  }
}

static bool is_transparent(list_kind kind, int tag) {
  if (kind == INLINED)
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
  if (kind == FUNCTIONS)
    return tag == DW_TAG_namespace || tag == DW_TAG_module;
  return kind == ALL_FUNCTIONS;
}

static void add_children(walk *w, Dwarf_Die *parent, int depth) {
  Dwarf_Die child;
  int status = depth < MAX_NESTING ? dwarf_child(parent, &child) : 1;
  while (status == 0 && (uintptr_t)child.addr > (uintptr_t)w->furthest) {
    w->furthest = child.addr;
    int tag = dwarf_tag(&child);
    if (w->kind != CHILDREN &&
        tag == (w->kind == INLINED ? DW_TAG_inlined_subroutine : DW_TAG_subprogram))
      add_code(w, &child);
    if (is_transparent(w->kind, tag))
      add_children(w, &child, depth + 1);

    const void *start = child.addr;
    bool is_parent = w->kind == CHILDREN && dwarf_haschildren(&child) > 0;
    status = dwarf_siblingof(&child, &child);
    if (is_parent)
      ranges_add(&w->index->ranges, (uintptr_t)start + 1,
                 status == 0 ? (uintptr_t)child.addr : UINTPTR_MAX, start);
  }
}

static void add_units(walk *w) {
  Dwarf_Die unit;
  uint8_t type;
  for (Dwarf_CU *at = NULL;
       dwarf_get_units(w->index->dwarf, at, &at, NULL, &type, &unit, NULL) == 0;)
    if (type == DW_UT_compile || type == DW_UT_skeleton)
      add_code(w, &unit);
}

static list get_list(scopes *index, list_kind kind, Dwarf_Die *parent) {
  uint64_t key[] = {kind, parent ? (uintptr_t)parent->addr : 0};
  uint32_t id = intern_add(&index->keys, key, sizeof key);
  if (!id)
    guard_abandon();
  if (id > index->lists.count) {
    size_t first = index->ranges.count;
    walk w = {.index = index, .kind = kind};
    if (parent)
      add_children(&w, parent, 0);
    else
      add_units(&w);
    list *made = guard_need(vec_grow(&index->lists, sizeof *made, 1));
    *made = (list){first, index->ranges.count - first, w.discarded_end};
    if (made->count > 0)
      ranges_sort(&VEC_AT(index->ranges, range, first), made->count);
  }
  return VEC_AT(index->lists, list, id - 1);
}

// `found` may be `parent`.
static bool find(scopes *index, list_kind kind, Dwarf_Die *parent, uint64_t position,
                 Dwarf_Die *found) {
  list within = get_list(index, kind, parent);
  if (within.count == 0)
    return false;
  const range *ranges = &VEC_AT(index->ranges, range, within.first);
  // Where entries overlap, the first one counts: the linker keeps the first unit's copy of an
  // inline function, and other tools read calls whose code the compiler merged in the same way.
  const range *best = NULL;
  for (const range *at = NULL; (at = ranges_find(ranges, within.count, position, at));)
    if (!best || (uintptr_t)at->owner < (uintptr_t)best->owner)
      best = at;
  if (!best)
    return false;
  if (!parent)
    return dwarf_die_addr_die(index->dwarf, (void *)best->owner, found) != NULL;
  *found = (Dwarf_Die){.addr = (void *)best->owner, .cu = parent->cu};
  return true;
}

bool scopes_unit(scopes *index, uint64_t address, Dwarf_Die *unit, uint64_t *discarded_end) {
  if (!find(index, UNITS, NULL, address, unit))
    return false;
  *discarded_end = get_list(index, FUNCTIONS, unit).discarded_end;
  return true;
}

bool scopes_function(scopes *index, Dwarf_Die *unit, uint64_t address, Dwarf_Die *function) {
  return find(index, FUNCTIONS, unit, address, function) ||
         find(index, ALL_FUNCTIONS, unit, address, function);
}

bool scopes_inlined(scopes *index, Dwarf_Die *caller, uint64_t address, Dwarf_Die *callee) {
  return find(index, INLINED, caller, address, callee);
}

bool scopes_parent(scopes *index, Dwarf_Die *child, Dwarf_Die *parent) {
  uintptr_t position = (uintptr_t)child->addr;
  Dwarf_Die around;
  if (!dwarf_diecu(child, &around, NULL, NULL))
    return false;
  int depth = 0;
  while (depth < MAX_NESTING && find(index, CHILDREN, &around, position, &around))
    depth++;
  if (depth > 0)
    *parent = around;
  return depth > 0;
}

void scopes_free(scopes *index) {
  intern_free(&index->keys);
  vec_free(&index->lists);
  vec_free(&index->ranges);
}
