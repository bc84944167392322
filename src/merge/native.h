// Names the places of a recording, each one once. On R's main thread.
#ifndef NPROF_MERGE_NATIVE_H
#define NPROF_MERGE_NATIVE_H

#include "merge/merged.h"
#include "record/recording.h"

// What a function is to R.
typedef enum {
  NATIVE_PLAIN,     // any code but R's, and R's own Fortran
  NATIVE_HELPER,    // R's, with a name, such as Rf_allocVector
  NATIVE_EVALUATOR, // R's, and either runs R code or has no name
  NATIVE_PRIMITIVE,
  NATIVE_COLLECTOR,
  NATIVE_COPY
} native_part;

typedef struct {
  uint32_t first, count; // in native_names.frames, outermost first
  module_role role;
  string_id library;
  native_part part;
  bool is_stub;          // one that jumps to another library
  const char *primitive; // its name in R, if it is known
} native_place;

typedef struct {
  merged *out;
  const recording *from;
  bool debuginfod;
  native_place *places;
  struct native_module *modules;
  vec frames; // of merged_frame
} native_names;

bool native_init(native_names *n, merged *out, const recording *from, bool debuginfod);
const native_place *native_name(native_names *n, uint32_t place);
// Adds the libraries that were named to the profile, and frees the rest.
void native_finish(native_names *n);

#endif
