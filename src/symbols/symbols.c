// Opens ELF files, keeps them for later profiles, and asks each source of names in turn. Runs on
// R's main thread.
#include "symbols/symbols.h"

#include "symbols/debug_file.h"
#include "symbols/debug_info.h"
#include "symbols/guard.h"
#include "symbols/plt.h"

#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What can still be read. Each fault gives up one source, for it may be left half built.
typedef enum { READ_NOTHING, READ_TABLES, READ_ALL } health;

struct symbols {
  symbols *next; // less recently used
  uint64_t identity;
  health state;
  binary library, separate, shared;
  debug_search search;
  symtab full, dynamic;
  names store;
  debug_info debug;
  Dwarf *shared_dwarf;
  bool dwarf_tried;
  symbols_quality quality;
};

static symbols *most_recent;

static bool has_dwarf(const binary *file) {
  return binary_section(file, ".debug_info") || binary_section(file, ".zdebug_info");
}

static Dwarf *begin_dwarf(const binary *file) {
  // libdw inflates every section that it knows, and these large ones say nothing of names or lines.
  static const char *const unused[] = {".debug_loc",     ".debug_loclists", ".debug_macro",
                                       ".debug_macinfo", ".debug_frame",    ".debug_aranges",
                                       ".debug_pubnames"};
  for (size_t i = 0; i < sizeof unused / sizeof *unused; i++) {
    Elf64_Shdr *section = binary_section(file, unused[i]);
    if (section)
      section->sh_type = SHT_NOBITS;
  }
  Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
  if (dwarf)
    dwarf_new_oom_handler(dwarf, guard_abandon);
  return dwarf;
}

static void open_dwarf(symbols *file) {
  file->dwarf_tried = true;
  const binary *holder =
      file->separate.elf && has_dwarf(&file->separate) ? &file->separate : &file->library;
  Dwarf *dwarf = file->debug.index.dwarf = has_dwarf(holder) ? begin_dwarf(holder) : NULL;
  const char *name;
  const void *id;
  ssize_t id_bytes = dwarf ? dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id) : 0;
  if (id_bytes == 0)
    return;
  if (id_bytes > 0 &&
      debug_file_find_shared(&file->search, name, id, (size_t)id_bytes, &file->shared))
    file->shared_dwarf = begin_dwarf(&file->shared);
  if (file->shared_dwarf) {
    dwarf_setalt(dwarf, file->shared_dwarf);
  } else {
    // libdw would look by itself, and take names from a file that does not match.
    file->debug.index.dwarf = NULL;
    dwarf_end(dwarf);
  }
}

static void open_tables(void *data) {
  symbols *file = data;
  if (!binary_begin(&file->library))
    return;
  symtab_open_dynamic(&file->dynamic, &file->library);
  if (!has_dwarf(&file->library))
    debug_file_find(&file->search, &file->library, &file->separate);
  file->quality.names = symtab_open_full(&file->full, &file->separate) ||
                        symtab_open_full(&file->full, &file->library);
  file->store.symbols = file->quality.names ? &file->full : &file->dynamic;
  file->debug.store = &file->store;
  file->state = READ_ALL;
}

static void close_libraries(void *data) {
  symbols *file = data;
  dwarf_end(file->debug.index.dwarf);
  dwarf_end(file->shared_dwarf);
  binary_close(&file->shared);
  binary_close(&file->separate);
  binary_close(&file->library);
}

static void close_file(symbols *file) {
  guard_run(close_libraries, file);
  scopes_free(&file->debug.index);
  names_free(&file->store);
  symtab_close(&file->full);
  symtab_close(&file->dynamic);
  vec_free(&file->search.tried);
  free(file);
}

symbols *symbols_cached(uint64_t identity, bool debuginfod) {
  for (symbols **link = &most_recent; *link; link = &(*link)->next) {
    symbols *file = *link;
    if (file->identity != identity || file->search.debuginfod != debuginfod)
      continue;
    if (file->state != READ_ALL || debug_file_changed(&file->search))
      return NULL;
    *link = file->next;
    file->next = most_recent;
    return most_recent = file;
  }
  return NULL;
}

symbols *symbols_open(const symbols_file *source, bool debuginfod) {
  binary library = {.start = source->image, .bytes = source->bytes, .bias = source->bias};
  symbols *file = calloc(1, sizeof *file);
  if (!file) {
    binary_close(&library);
    return NULL;
  }
  file->identity = source->identity;
  file->library = library;
  file->search.debuginfod = debuginfod;
  if (source->path && !realpath(source->path, file->search.path))
    (void)snprintf(file->search.path, sizeof file->search.path, "%s", source->path);
  if (!guard_run(open_tables, file) || file->state != READ_ALL) {
    close_file(file);
    return NULL;
  }
  file->next = most_recent;
  return most_recent = file;
}

typedef struct {
  symbols *file;
  uint64_t address, function_start;
  symbols_frame *frames;
  size_t count;
} lookup;

static void resolve(void *data) {
  lookup *asked = data;
  symbols *file = asked->file;
  symbols_frame *outer = asked->frames;
  if (file->state == READ_ALL && !file->dwarf_tried)
    open_dwarf(file);
  asked->count = 0;
  if (file->state == READ_ALL && file->debug.index.dwarf)
    asked->count = debug_info_resolve(&file->debug, asked->address, outer, &file->quality);
  if (asked->count == 0) {
    *outer = (symbols_frame){0};
    asked->count = 1;
  }
  if (outer->name)
    return;

  symbols_frame named = {0};
  const char *raw = symtab_find(file->store.symbols, asked->address, asked->function_start);
  // `strip -x` and its like leave a .symtab that lacks some exports.
  if (!raw && file->quality.names)
    raw = symtab_find(&file->dynamic, asked->address, asked->function_start);
  if (raw)
    named = names_decode(&file->store, raw, LANGUAGE_UNKNOWN);
  else if ((raw = plt_target(&file->library, &file->dynamic, asked->address)))
    named = names_decode_stub(&file->store, raw);
  outer->name = named.name;
  outer->symbol = named.symbol;
}

size_t symbols_resolve(symbols *file, uint64_t address, uint64_t function_start,
                       symbols_frame frames[SYMBOLS_MAX_FRAMES]) {
  lookup asked = {file, address, function_start, frames, 0};
  for (; file->state != READ_NOTHING; file->state--)
    if (guard_run(resolve, &asked))
      return asked.count;
  frames[0] = (symbols_frame){0};
  return 1;
}

symbols_quality symbols_describe(const symbols *file) {
  return file->quality;
}

void symbols_trim(size_t keep) {
  symbols **link = &most_recent;
  for (; *link && keep > 0; keep--)
    link = &(*link)->next;
  while (*link) {
    symbols *file = *link;
    *link = file->next;
    close_file(file);
  }
}
