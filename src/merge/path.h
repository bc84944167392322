// Turns a recorded stack, word by word, into a path in the profile's tree. On R's main thread.
#ifndef NPROF_MERGE_PATH_H
#define NPROF_MERGE_PATH_H

#include "merge/native.h"
#include "merge/rnames.h"

// What the frames so far were doing, which decides whether the next is worth showing.
typedef enum {
  PATH_STARTING,   // a thread or the program
  PATH_EVALUATING, // R code or a primitive
  PATH_NATIVE,
  PATH_ABSORBED,  // the garbage collector, or a copy: one marker stands for all beneath it
  PATH_COMPILING, // R's just-in-time compiler, likewise
  PATH_PROFILING  // nprof starting or stopping, which is no part of the profile
} path_mode;

// All zeros is the empty path.
typedef struct {
  uint32_t node;
  path_mode mode;
  module_role role;    // of the last native frame
  string_id library;   // likewise
  string_id r_name;    // of the last R frame
  uint32_t primitive;  // the node of a visible one since then
  uint32_t place;      // the last native one,
  uint32_t its_frames; // and how many of its frames end the path
} path;

typedef struct {
  merged *out;
  const recording *from;
  native_names native;
  rnames r;
  vec scratch;
} path_builder;

path path_extend(path_builder *b, path p, frame_word word);
path path_add_marker(path_builder *b, path p, const char *name);

// The parts of path_extend().
path path_add_r_frame(path_builder *b, path p, uint32_t rsite);
path path_fold_primitive(path_builder *b, path p);
uint32_t path_child(path_builder *b, uint32_t parent, uint32_t frame, uint32_t rfunction);
// The end of the path to `node`, had its ancestor `old` been `new`.
uint32_t path_rehang(path_builder *b, uint32_t node, uint32_t old, uint32_t new);

static inline merged_node path_node(const path_builder *b, uint32_t id) {
  return *MERGED_ROW(b->out, nodes, merged_node, id);
}

static inline merged_frame path_frame(const path_builder *b, uint32_t node) {
  return *MERGED_ROW(b->out, frames, merged_frame, path_node(b, node).key.frame);
}

#endif
