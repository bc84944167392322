// Frames from DWARF. Runs on R's main thread, under the guard.
#include "symbols/debug_info.h"

#include "symbols/entry.h"
#include "symbols/function.h"

#include <dwarf.h>
#include <string.h>

// True only where the compiler recorded its flags. Those of a link-time optimiser prove nothing:
// each function keeps the level that it was compiled at.
static bool is_unoptimised(Dwarf_Die *unit) {
  const char *producer = entry_text(unit, DW_AT_producer);
  if (!producer || !strstr(producer, " -") ||
      !(strncmp(producer, "GNU C", 5) == 0 || strncmp(producer, "GNU F", 5) == 0 ||
        strstr(producer, "clang version")))
    return false;
  bool unoptimised = true;
  for (const char *flag = producer; (flag = strstr(flag, " -O")); flag++)
    unoptimised = flag[3] == '0';
  return unoptimised;
}

size_t debug_info_resolve(debug_info *debug, uint64_t address,
                          symbols_frame frames[SYMBOLS_MAX_FRAMES], symbols_quality *quality) {
  Dwarf_Die unit, scope;
  uint64_t discarded_end;
  if (!scopes_unit(&debug->index, address, &unit, &discarded_end))
    return 0;
  size_t last = 0;
  frames[0] = (symbols_frame){0};
  if (scopes_function(&debug->index, &unit, address, &scope)) {
    frames[0] = function_describe(debug, &unit, &scope, false);
    while (scopes_inlined(&debug->index, &scope, address, &scope)) {
      // A region's body, inlined into the region, is still the same function.
      if (function_is_outlined(&scope))
        continue;
      symbols_frame callee = function_describe(debug, &unit, &scope, true);
      // Past the limit, the innermost frame takes the last place.
      frames[last].file = entry_file(debug->store, &scope, DW_AT_call_file);
      frames[last].line = entry_number(&scope, DW_AT_call_line);
      last += last + 1 < SYMBOLS_MAX_FRAMES;
      frames[last] = callee;
    }
  }
  Dwarf_Line *row = address >= discarded_end ? dwarf_getsrc_die(&unit, address) : NULL;
  if (row && dwarf_lineno(row, &frames[last].line) == 0) {
    frames[last].file = entry_path(debug->store, &unit, dwarf_linesrc(row, NULL, NULL));
    frames[last].line = frames[last].file && frames[last].line > 0 ? frames[last].line : 0;
    quality->lines = true;
    quality->unoptimised = quality->unoptimised || is_unoptimised(&unit);
  }
  return last + 1;
}
