// R's primitives and internals, by the C functions that implement them. Safe in the handler, but
// for primitives_init().
#ifndef NPROF_RSTACK_PRIMITIVES_H
#define NPROF_RSTACK_PRIMITIVES_H

#include "rstack/lines.h"

// One C function may serve many: sum, min and max share theirs.
typedef struct {
  const char *first_name;
  bool shared;
} primitives_code;

// Reads and checks R's table of them. `install` makes a symbol.
bool primitives_init(const void *table, robject (*install)(const char *));
// Forgets what an earlier recording knew.
void primitives_start(void);

// What starts at this address; the name is NULL if no primitive does.
primitives_code primitives_at(uintptr_t code);

// These two give a name's text in the recording, or 0. They run on R's main thread.
// Which primitive is running that shared code. `at` is given if byte code called it.
text_id primitives_running(uintptr_t code, const lines_cursor *at);
// The operator that byte code is applying by itself, with no frame of the primitive's.
text_id primitives_operator(const lines_cursor *at);

#endif
