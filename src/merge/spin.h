// Recognises a thread that is burning CPU while it waits for others. On R's main thread.
#ifndef NPROF_MERGE_SPIN_H
#define NPROF_MERGE_SPIN_H

#include "merge/path.h"

// The marker for the recorded stack that ends at this node, or NULL if it was working.
const char *spin_marker(path_builder *b, uint32_t recorded_node);

#endif
