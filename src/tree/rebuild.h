// Makes one tree from another: merged by key, or turned upside down. Runs on R's main thread.
#ifndef NPROF_TREE_REBUILD_H
#define NPROF_TREE_REBUILD_H

#include "base/intern.h"
#include "tree/tree.h"

typedef struct {
  int parent, key, first_child;
} rebuilt_node;

// A tree in which siblings' keys differ. All zeros is an empty one.
typedef struct {
  vec nodes;          // of rebuilt_node
  intern later_edges; // parent and key of each root, and of each child but the first
  vec later_nodes;    // the node of each of those
} rebuilt;

// Both take the `ends` of `count` stacks in `t` and replace them with their ends in `out`. They
// return false if memory ran out. The caller frees `out` either way.

// Keeps the nodes on those stacks. One whose key is 0 folds into its parent, so an end may become
// 0.
bool rebuild_merged(tree t, const int *key, int *ends, int count, rebuilt *out);

typedef struct {
  const double *weight; // of each stack
  double min_weight;    // a lighter node gets no children
  int max_depth;
} rebuild_limits;

// Reads each stack from its leaf to its root.
bool rebuild_inverted(tree t, const int *key, int *ends, int count, rebuild_limits limits,
                      rebuilt *out);

void rebuild_free(rebuilt *out);

#endif
