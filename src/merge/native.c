// Takes each name from the best source that has one: R's table of primitives, the library's debug
// data and symbols, the routines that it registered, and last the function's offset. Runs on R's
// main thread.
#include "merge/native.h"

#include "merge/plumbing.h"
#include "rstack/primitives.h"
#include "rstack/routines.h"
#include "symbols/symbols.h"
#include "unwind/contents.h"

#include <stdlib.h>

enum { CACHED_LIBRARIES = 32 };

struct native_module {
  bool opened, is_our_r;
  symbols *symbols;
  string_id library;
};

bool native_init(native_names *n, merged *out, const recording *from, bool debuginfod) {
  *n = (native_names){.out = out, .from = from, .debuginfod = debuginfod};
  n->places = calloc(table_end(&from->places), sizeof *n->places);
  n->modules = calloc(table_end(&from->modules), sizeof *n->modules);
  return n->places && n->modules;
}

static module_row *module_at(const native_names *n, uint32_t id) {
  return TABLE_CHECKED_ROW(n->from->modules, module_row, id);
}

static struct native_module *open_module(native_names *n, uint32_t id) {
  module_row *row = module_at(n, id);
  struct native_module *module = &n->modules[row - module_at(n, 0)];
  if (module->opened || !row->path)
    return module;
  const char *path = recording_text(n->from, row->path), *slash = strrchr(path, '/');
  module->opened = true;
  module->library = merged_string(n->out, slash ? slash + 1 : path);
  module->is_our_r = row->role == MODULE_R && row->head_hash == layout.r_head_hash;
  module->symbols = row->identity ? symbols_cached(row->identity, n->debuginfod) : NULL;
  symbols_file file = {.path = path, .identity = row->identity, .bias = row->bias};
  if (!module->symbols && (file.image = contents_take(n->from, row))) {
    file.bytes = row->image_bytes;
    module->symbols = symbols_open(&file, n->debuginfod);
  }
  return module;
}

// R's record is of the library loaded now, which must be the one that was sampled.
static const char *registered_name(const native_names *n, const module_row *row, uint32_t start) {
  bool current = n->from->foreign ? contents_match_file(n->from, row) : row->live;
  return current && start ? routines_name(recording_text(n->from, row->path), start) : NULL;
}

static void classify_r(native_place *place, const struct native_module *module, uint32_t start,
                       const symbols_frame *function) {
  uintptr_t code = module->is_our_r && start ? layout.r_bias + start : 0;
  primitives_code primitive = code ? primitives_at(code) : (primitives_code){0};
  const char *symbol = function->symbol ? function->symbol : "";
  if ((code && code == layout.collector) || strcmp(symbol, "R_gc_internal") == 0)
    place->part = NATIVE_COLLECTOR;
  else if (primitive.first_name)
    place->part = NATIVE_PRIMITIVE;
  else if (!function->name || plumbing_is_evaluator(function->name))
    place->part = NATIVE_EVALUATOR;
  else if (plumbing_is_copy(function->name))
    place->part = NATIVE_COPY;
  else if (!*symbol || symbol[strlen(symbol) - 1] != '_')
    place->part = NATIVE_HELPER;
  place->primitive = primitive.shared ? NULL : primitive.first_name;
}

static void add_frame(native_names *n, const symbols_frame *frame, string_id name,
                      string_id library) {
  merged *m = n->out;
  merged_function function = {.key = {.name = name, .library = library}, .line = frame->defined_at};
  function.key.kind = merged_string(m, "native");
  function.key.file = merged_string(m, frame->defined_in);
  function.symbol = merged_string(m, frame->symbol);
  merged_frame added = {
      .key = {.line = frame->line, .symbol = function.symbol, .inlined = frame->inlined}};
  added.key.file = merged_string(m, frame->file);
  added.key.function = MERGED_ADD(m, functions, &function);
  m->failed |= !vec_append(&n->frames, &added, sizeof added, 1);
}

// glibc has a variant of some routines for each processor, such as __memcpy_avx512_unaligned_erms.
static string_id routine_name(merged *m, const char *name) {
  static const char *const variants[] = {"_sse", "_ssse", "_avx",  "_evex",   "_erms",
                                         "_fma", "_sve",  "_simd", "_generic"};
  const char *stem = name + (strncmp(name, "__ieee754_", 10) == 0 ? 10 : 2);
  const char *end = strncmp(name, "__", 2) == 0 ? strchr(stem, '_') : NULL;
  for (size_t i = 0; end && end > stem && i < sizeof variants / sizeof *variants; i++)
    if (strncmp(end, variants[i], strlen(variants[i])) == 0)
      return merged_format(m, "%.*s", (int)(end - stem), stem);
  return merged_string(m, name);
}

static string_id stand_in_name(merged *m, string_id library, uint32_t start) {
  if (!library)
    return merged_string(m, "<unknown code>");
  return start ? merged_format(m, "%s+0x%x", merged_text(m, library), start)
               : merged_format(m, "<unknown code in %s>", merged_text(m, library));
}

const native_place *native_name(native_names *n, uint32_t id) {
  const place_row *row = TABLE_CHECKED_ROW(n->from->places, place_row, id);
  native_place *place = &n->places[row - TABLE_ROW(n->from->places, place_row, 0)];
  if (place->count)
    return place;
  const module_row *in = module_at(n, row->module);
  const struct native_module *module = open_module(n, row->module);
  static symbols_frame frames[SYMBOLS_MAX_FRAMES];
  frames[0] = (symbols_frame){0};
  size_t count = module->symbols ? symbols_resolve(module->symbols, place_address(row) - in->bias,
                                                   row->function_start, frames)
                                 : 1;
  if (!frames[0].name)
    frames[0].name = registered_name(n, in, row->function_start);

  *place = (native_place){.first = n->frames.count, .role = in->role, .library = module->library};
  place->is_stub = frames[0].name && strstr(frames[0].name, "@plt");
  if (in->role == MODULE_R)
    classify_r(place, module, row->function_start, frames);
  for (size_t i = 0; i < count; i++) {
    string_id name = frames[i].name ? routine_name(n->out, frames[i].name)
                                    : stand_in_name(n->out, module->library, row->function_start);
    add_frame(n, &frames[i], name, module->library);
  }
  place->count = n->frames.count - place->first;
  return place;
}

void native_finish(native_names *n) {
  for (uint32_t id = 1; n->modules && id < table_end(&n->from->modules); id++) {
    const struct native_module *module = &n->modules[id];
    if (!module->opened)
      continue;
    symbols_quality quality =
        module->symbols ? symbols_describe(module->symbols) : (symbols_quality){0};
    merged_library library = {
        {module->library, merged_string(n->out, recording_text(n->from, module_at(n, id)->path))},
        quality.names,
        quality.lines,
        !quality.unoptimised};
    MERGED_ADD(n->out, libraries, &library);
  }
  free(n->places);
  free(n->modules);
  vec_free(&n->frames);
  symbols_trim(CACHED_LIBRARIES);
}
