// Names the R functions and files of a recording, each one once. On R's main thread.
#ifndef NPROF_MERGE_RNAMES_H
#define NPROF_MERGE_RNAMES_H

#include "merge/merged.h"
#include "rstack/bindings.h"

typedef struct {
  merged *out;
  const recording *from;
  bindings bindings;
  uint32_t *functions;
  string_id *files;
  intern anonymous;  // their names, and their names with their shapes
  uint32_t *numbers; // for each of those, how many share the name, or which of them this is
} rnames;

// See bindings_init() for `base_names`.
bool rnames_init(rnames *n, merged *out, const recording *from, robject base_names);
// A row of the profile's functions.
uint32_t rnames_function(rnames *n, uint32_t rfunction);
// The file's path. Its text goes into the profile's sources.
string_id rnames_file(rnames *n, uint32_t rfile);
void rnames_free(rnames *n);

#endif
