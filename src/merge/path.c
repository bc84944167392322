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

// An internal adds nothing to the closure of the same name that calls it.
static path add_primitive(path_builder *b, path p, const char *name) {
  bool plumbing = p.mode >= PATH_ABSORBED || plumbing_is_control(name) ||
                  strcmp(name, merged_text(b->out, p.r_name)) == 0;
  if (p.mode < PATH_ABSORBED)
    p.mode = PATH_EVALUATING;
  p.role = MODULE_R;
  p.r_name = merged_string(b->out, name);
  return add_plain(b, p, "primitive", name, plumbing);
}

static bool is_system(module_role role) {
  return role == MODULE_RUNTIME || role == MODULE_OPENMP || role == MODULE_TBB;
}

static bool is_plumbing(const native_place *place, const path *p) {
  if (p->mode >= PATH_ABSORBED)
    return true;
  if (place->part != NATIVE_PLAIN) // R's functions are shown where native code called for them
    return place->part != NATIVE_HELPER || p->mode != PATH_NATIVE;
  if (!is_system(place->role))
    return false;
  return p->mode == PATH_STARTING || (!place->named && p->role == place->role);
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
    frame.key.plumbing = plumbing;
    p.node = path_child(b, p.node, MERGED_ADD(b->out, frames, &frame), 0);
  }
  p.mode = mode_after(place, p.mode);
  p.role = place->role;
  p.place = id;
  p.its_frames = place->count;
  return p;
}

// How many of a place's frames, inlined ones included, were also running when a region opened.
static uint32_t frames_in_common(path_builder *b, uint32_t opened_at, uint32_t now_at) {
  const native_place *then = native_name(&b->native, opened_at);
  const native_place *now = native_name(&b->native, now_at);
  uint32_t count = 1;
  for (; count < then->count && count < now->count; count++) {
    const merged_frame *x = &VEC_AT(b->native.frames, merged_frame, then->first + count);
    const merged_frame *y = &VEC_AT(b->native.frames, merged_frame, now->first + count);
    if (x->key.function != y->key.function || x[-1].key.line != y[-1].key.line)
      break;
  }
  return count;
}

static path add_region(path_builder *b, path p, uint32_t id) {
  merged *m = b->out;
  const opening_row *opening = TABLE_CHECKED_ROW(b->from->openings, opening_row, id);
  text_id name = TABLE_CHECKED_ROW(b->from->regions, region_row, opening->key.region)->name;
  uint32_t beneath = 0, opener = p.node;
  if (opening->key.place && p.its_frames)
    beneath =
        native_name(&b->native, p.place)->count - frames_in_common(b, opening->key.place, p.place);
  p.its_frames = beneath < p.its_frames ? beneath : p.its_frames;
  for (uint32_t i = 0; i < p.its_frames; i++)
    opener = path_node(b, opener).key.parent;

  // The opener's own work now counts as the region's, so the region carries its line.
  uint32_t plain = merged_plain_frame(m, "region", recording_text(b->from, name), false);
  merged_frame frame = *MERGED_ROW(m, frames, merged_frame, plain);
  if (opening->key.place) {
    frame.key.file = path_frame(b, opener).key.file;
    frame.key.line = path_frame(b, opener).key.line;
  }
  p.node = path_rehang(b, p.node, opener, path_child(b, opener, MERGED_ADD(m, frames, &frame), 0));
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
