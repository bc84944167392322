// Adds R frames to a path. R knows only the line being evaluated, which in a promise was written
// by a caller, and that caller's frame is the one to get it. Runs on R's main thread.
#include "merge/path.h"

#include "merge/plumbing.h"

// In merged_node.rfunction.
enum { TOP_LEVEL = INT32_MAX };

static const rfunction_row *rfunction_at(const path_builder *b, uint32_t id) {
  return TABLE_CHECKED_ROW(b->from->rfunctions, rfunction_row, id);
}

static bool is_before(rposition x, rposition y) {
  return x.line < y.line || (x.line == y.line && x.column < y.column);
}

static bool contains(path_builder *b, uint32_t rfunction, rposition at) {
  const rfunction_row *f = rfunction_at(b, rfunction);
  return f->first.rfile && rnames_file(&b->r, f->first.rfile) == rnames_file(&b->r, at.rfile) &&
         !is_before(at, f->first) && !is_before(f->last, at);
}

static uint32_t frame_at(path_builder *b, merged_frame frame, rposition at) {
  frame.key.file = rnames_file(&b->r, at.rfile);
  frame.key.line = at.line;
  return MERGED_ADD(b->out, frames, &frame);
}

static uint32_t add_top_level(path_builder *b, uint32_t parent, rposition at) {
  merged *m = b->out;
  merged_function function = {.key.file = rnames_file(&b->r, at.rfile)};
  function.key.name = merged_string(m, "<top level>");
  function.key.kind = merged_string(m, "R");
  merged_frame frame = {.key.function = MERGED_ADD(m, functions, &function)};
  return path_child(b, parent, frame_at(b, frame, at), TOP_LEVEL);
}

// The innermost frame of a function whose source holds the position; failing that, with
// `or_top_level`, of top-level code in the same file.
static uint32_t find_writer(path_builder *b, uint32_t node, rposition at, bool or_top_level) {
  uint32_t top_level = 0;
  for (; node; node = path_node(b, node).key.parent) {
    uint32_t rfunction = path_node(b, node).rfunction;
    if (rfunction && contains(b, rfunction, at))
      return node;
    if (or_top_level && !top_level && rfunction == TOP_LEVEL &&
        path_frame(b, node).key.file == rnames_file(&b->r, at.rfile))
      top_level = node;
  }
  return top_level;
}

static uint32_t give_line(path_builder *b, uint32_t node, uint32_t writer, rposition at) {
  if (!writer)
    return path_rehang(b, node, 0, add_top_level(b, 0, at));
  merged_node old = path_node(b, writer);
  uint32_t frame = frame_at(b, path_frame(b, writer), at);
  return path_rehang(b, node, writer, path_child(b, old.key.parent, frame, old.rfunction));
}

static bool is_in(const path_builder *b, const merged_function *function, const char *package) {
  return strcmp(merged_text(b->out, function->package), package) == 0;
}

path path_add_r_frame(path_builder *b, path p, uint32_t rsite) {
  const rsite_row *site = TABLE_CHECKED_ROW(b->from->rsites, rsite_row, rsite);
  uint32_t rfunction = site->key.rfunction;
  rposition at = site->key.at;
  bool is_eval = !rfunction || rfunction_at(b, rfunction)->is_eval;
  p = path_fold_primitive(b, p);
  bool compiling = p.mode == PATH_COMPILING;
  p.mode = compiling ? PATH_COMPILING : PATH_EVALUATING;
  p.role = MODULE_R;
  p.its_frames = 0;

  if (at.rfile && !contains(b, rfunction, at)) {
    uint32_t writer = find_writer(b, p.node, at, !is_eval);
    p.node = is_eval && !writer ? add_top_level(b, p.node, at) : give_line(b, p.node, writer, at);
    if (is_eval && !writer)
      return p;
    at = (rposition){0};
  }
  if (!rfunction)
    return p;
  // R keeps no positions in compiled code that has no braces.
  if (!at.rfile && rfunction_at(b, rfunction)->first.line == rfunction_at(b, rfunction)->last.line)
    at = rfunction_at(b, rfunction)->first;

  merged_frame frame = {.key.function = rnames_function(&b->r, rfunction)};
  merged_function function = *MERGED_ROW(b->out, functions, merged_function, frame.key.function);
  const char *name = merged_text(b->out, function.key.name);
  if (is_in(b, &function, "nprof") && plumbing_is_profiler(name))
    p.mode = PATH_PROFILING;
  if (is_in(b, &function, "nprof") && (p.mode == PATH_PROFILING || strcmp(name, "region") == 0))
    return p;
  if (is_in(b, &function, "compiler") &&
      (strcmp(name, "tryCmpfun") == 0 || strcmp(name, "tryCompile") == 0))
    p.mode = PATH_COMPILING;
  frame.key.plumbing =
      compiling || is_eval || (is_in(b, &function, "base") && plumbing_is_base_helper(name));
  p.r_name = function.key.name;
  p.node = path_child(b, p.node, frame_at(b, frame, at), rfunction);
  return p;
}
