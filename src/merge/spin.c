// Recognises spinning by the instructions at the sample, which needs no symbols. Runs on R's main
// thread.
#include "merge/spin.h"

static const node_row *node_at(const path_builder *b, uint32_t id) {
  return TABLE_CHECKED_ROW(b->from->nodes, node_row, id);
}

static uint32_t place_id(const node_row *node) {
  return word_kind_of(node->key.word) == WORD_PLACE ? word_row(node->key.word) : 0;
}

static bool is_named(path_builder *b, const node_row *node, const char *name) {
  const native_place *place = native_name(&b->native, place_id(node));
  if (!place->count)
    return false;
  uint32_t function = VEC_AT(b->native.frames, merged_frame, place->first).key.function;
  string_id own = MERGED_ROW(b->out, functions, merged_function, function)->key.name;
  return strcmp(merged_text(b->out, own), name) == 0;
}

static module_role role_of(const path_builder *b, const node_row *node) {
  const place_row *place = TABLE_CHECKED_ROW(b->from->places, place_row, place_id(node));
  return TABLE_CHECKED_ROW(b->from->modules, module_row, place->module)->role;
}

const char *spin_marker(path_builder *b, uint32_t recorded_node) {
  const node_row *node = node_at(b, recorded_node);
  bool spins = TABLE_CHECKED_ROW(b->from->places, place_row, place_id(node))->spins;
  if (role_of(b, node) == MODULE_RUNTIME) {
    spins = is_named(b, node, "sched_yield");
    node = node_at(b, node->key.parent);
  }
  switch (role_of(b, node)) {
  case MODULE_OPENMP:
    return spins ? "<OpenMP spin>" : NULL;
  case MODULE_TBB:
    return spins ? "<TBB spin>" : NULL;
  case MODULE_BLAS:
    // A pool thread's outermost function does nothing but wait for work and call it.
    return spins || is_named(b, node, "exec_blas_async_wait") ||
                   role_of(b, node_at(b, node->key.parent)) == MODULE_RUNTIME
               ? "<OpenBLAS spin>"
               : NULL;
  default:
    return NULL;
  }
}
