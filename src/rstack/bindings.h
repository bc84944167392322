// The names under which closures are bound, found without running any R code. On R's main thread,
// after sampling has stopped.
#ifndef NPROF_RSTACK_BINDINGS_H
#define NPROF_RSTACK_BINDINGS_H

#include "base/intern.h"
#include "record/recording.h"
#include "rstack/layout.h"

// All zeros is empty. Nothing that it refers to is protected, so R must not run while it is in use.
typedef struct {
  vec found;
  intern bodies;
  vec first;      // for each body, where its chain in `found` starts
  intern visited; // environments
  robject base_names;
  bool in_namespace; // what is being added is a package's
} bindings;

typedef struct {
  const char *class; // of the R6 class that defines it, or NULL
  const char *name;  // NULL if the function is bound nowhere
} bindings_name;

// Looks in the global environment and the calls under way. `base_names` lists base R's symbols.
void bindings_init(bindings *b, robject base_names);
// Looks in the function's package too. Of several names, the one it was called by wins.
bindings_name bindings_find(bindings *b, const recording *r, const rfunction_row *function);
void bindings_free(bindings *b);

#endif
