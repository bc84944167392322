// Adds native frames, primitives, regions and markers to a path, and marks the plumbing. Runs on
// R's main thread.
#include "merge/path.h"

#include "merge/plumbing.h"

uint32_t path_child(path_builder *b, uint32_t parent, uint32_t frame, uint32_t rfunction) {
  return MERGED_ADD(b->out, nodes, (&(merged_node){{parent, frame}, rfunction}));
}

uint32_t path_rehang(path_builder *b, uint32_t node, uint32_t old, uint32_t new) {
  if (old == new)
    return node;
  b->scratch.count = 0;
  for (; node && node != old; node = path_node(b, node).key.parent)
    b->out->failed |= !vec_append(&b->scratch, &node, sizeof node, 1);
  while (b->scratch.count > 0) {
    merged_node moved = path_node(b, VEC_AT(b->scratch, uint32_t, --b->scratch.count));
    new = path_child(b, new, moved.key.frame, moved.rfunction);
  }
  return new;
}

static path add_plain(path_builder *b, path p, const char *kind, const char *name, bool plumbing) {
  p.node = path_child(b, p.node, merged_plain_frame(b->out, kind, name, plumbing), 0);
  p.its_frames = 0;
  return p;
}

path path_add_marker(path_builder *b, path p, const char *name) {
  return add_plain(b, p, "marker", name, false);
}

// In `f(x)$y`, the frame of `$` is on the stack while f() runs, but nobody would call it f's
// caller.
path path_fold_primitive(path_builder *b, path p) {
  if (p.primitive) {
    merged_frame frame = path_frame(b, p.primitive);
    frame.key.plumbing = true;
    uint32_t parent = path_node(b, p.primitive).key.parent;
    uint32_t folded = path_child(b, parent, MERGED_ADD(b->out, frames, &frame), 0);
    p.node = path_rehang(b, p.node, p.primitive, folded);
  }
  p.primitive = 0;
  return p;
}

// An internal adds nothing to the closure of the same name that calls it.
static path add_primitive(path_builder *b, path p, const char *name) {
  bool plumbing = p.mode >= PATH_ABSORBED || plumbing_is_control(name) ||
                  strcmp(name, merged_text(b->out, p.r_name)) == 0;
  if (p.mode < PATH_ABSORBED)
    p.mode = PATH_EVALUATING;
  p.role = MODULE_R;
  p = add_plain(b, path_fold_primitive(b, p), "primitive", name, plumbing);
  p.primitive = plumbing ? 0 : p.node;
  return p;
}

static bool is_system(module_role role) {
  return role == MODULE_RUNTIME || role == MODULE_OPENMP || role == MODULE_TBB;
}

static bool is_plumbing(const native_place *place, const path *p) {
  if (p->mode >= PATH_ABSORBED || place->is_stub)
    return true;
  if (place->part != NATIVE_PLAIN) // R's functions are shown where native code called for them
    return place->part != NATIVE_HELPER || p->mode != PATH_NATIVE;
  if (!is_system(place->role))
    return false;
  // To the user, whatever malloc() calls within the C library is malloc().
  return p->mode == PATH_STARTING || (p->role == place->role && p->library == place->library);
}

static path_mode mode_after(const native_place *place, path_mode mode) {
  if (mode >= PATH_ABSORBED || place->part == NATIVE_HELPER)
    return mode;
  if (place->part != NATIVE_PLAIN)
    return PATH_EVALUATING;
  return mode == PATH_STARTING && is_system(place->role) ? mode : PATH_NATIVE;
}

static path add_place(path_builder *b, path p, uint32_t id) {
  const native_place *place = native_name(&b->native, id);
  if (place->primitive)
    return add_primitive(b, p, place->primitive);
  if (place->part == NATIVE_COLLECTOR || (place->part == NATIVE_COPY && p.mode < PATH_ABSORBED)) {
    p.mode = PATH_ABSORBED;
    return path_add_marker(b, p, place->part == NATIVE_COLLECTOR ? "<GC>" : "<copy>");
  }
  bool plumbing = is_plumbing(place, &p);
  for (uint32_t i = 0; i < place->count; i++) {
    merged_frame frame = VEC_AT(b->native.frames, merged_frame, place->first + i);
    frame.key.plumbing = plumbing || (i > 0 && is_system(place->role));
    p.node = path_child(b, p.node, MERGED_ADD(b->out, frames, &frame), 0);
  }
  p.mode = mode_after(place, p.mode);
  p.role = place->role;
  p.library = place->library;
  p.place = id;
  p.its_frames = place->count;
  return p;
}

static const merged_frame *frames_of(const path_builder *b, const native_place *place) {
  return &VEC_AT(b->native.frames, merged_frame, place->first);
}

// How many of a place's frames, inlined ones included, were also running when a region opened.
static uint32_t frames_in_common(path_builder *b, const native_place *then,
                                 const native_place *now) {
  const merged_frame *x = frames_of(b, then), *y = frames_of(b, now);
  uint32_t count = 1;
  while (count < then->count && count < now->count &&
         x[count].key.function == y[count].key.function &&
         x[count - 1].key.line == y[count - 1].key.line)
    count++;
  return count;
}

// The stack cannot show that an inlined opener has returned, or that the opener has returned and
// been called again from the same place. Its lines can: the code is outside it, or before the
// opening. The optimiser blurs lines, so they are asked only about regions that miss their ends.
static bool lines_show_outside(path_builder *b, const native_place *then, const native_place *now,
                               uint32_t common) {
  const merged_frame *x = frames_of(b, then) + common - 1, *y = frames_of(b, now) + common - 1;
  if (common < then->count) {
    uint32_t name = MERGED_ROW(b->out, functions, merged_function, x[1].key.function)->key.name;
    if (!strstr(merged_text(b->out, name), "nprof_open_"))
      return true;
  }
  return x->key.file == y->key.file && y->key.line && y->key.line < x->key.line;
}

// The region goes beneath the frame that opened it, and so above any that are inlined into that.
static path add_region(path_builder *b, path p, uint32_t id) {
  const opening_row *opening = TABLE_CHECKED_ROW(b->from->openings, opening_row, id);
  uint32_t beneath = 0;
  if (opening->key.place && p.place) {
    const native_place *then = native_name(&b->native, opening->key.place);
    const native_place *now = native_name(&b->native, p.place);
    uint32_t common = frames_in_common(b, then, now);
    if (opening->left_open && lines_show_outside(b, then, now, common))
      return p;
    beneath = now->count - common;
  }
  p.its_frames = beneath < p.its_frames ? beneath : p.its_frames;
  uint32_t opener = p.node;
  for (uint32_t i = 0; i < p.its_frames; i++)
    opener = path_node(b, opener).key.parent;

  text_id name = TABLE_CHECKED_ROW(b->from->regions, region_row, opening->key.region)->name;
  uint32_t frame = merged_plain_frame(b->out, "region", recording_text(b->from, name), false);
  p.node = path_rehang(b, p.node, opener, path_child(b, opener, frame, 0));
  return p;
}

path path_extend(path_builder *b, path p, frame_word word) {
  uint32_t row = word_row(word);
  if (p.mode == PATH_PROFILING)
    return p;
  switch (word_kind_of(word)) {
  case WORD_PLACE:
    return add_place(b, p, row);
  case WORD_RSITE:
    return path_add_r_frame(b, p, row);
  case WORD_OPENING:
    return add_region(b, p, row);
  case WORD_PRIMITIVE:
    return add_primitive(b, p, recording_text(b->from, row));
  default:
    return path_add_marker(b, p,
                           row == MARKER_WAIT        ? "<wait>"
                           : row == MARKER_UNSAMPLED ? "<unsampled>"
                                                     : "<truncated>");
  }
}
