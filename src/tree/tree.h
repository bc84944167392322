// Passes over a parent-linked tree. None recurses, so depth costs nothing. Runs on R's main thread.
// Nodes are numbered from 1, and arrays hold node n at [n - 1]. The caller checks every index.
#ifndef NPROF_TREE_TREE_H
#define NPROF_TREE_TREE_H

#include <stdbool.h>

// A node's parent is an earlier node, or 0.
typedef struct {
  const int *parent;
  int count;
} tree;

void tree_depths(tree t, int *depth);
// Each node's `position` in depth-first order, from 1, and the `size` of its subtree. Siblings come
// as they do in `order`, a permutation of the nodes, or by number if it is NULL.
void tree_preorder(tree t, const int *order, int *position, int *size);
// For each node, the first node of the highest `rank` on the path to it, looking no higher than the
// last `restart` node on that path; 0 if all have rank 0.
void tree_first(tree t, const int *rank, const int *restart, int *first);
// Copies `group`, which runs from 0 to `groups`, with 0 for nodes beneath another of their group.
// False if memory ran out.
bool tree_outermost(tree t, const int *group, int groups, int *outermost);
// Adds to each node's `weight` that of all beneath it.
void tree_accumulate(tree t, double *weight);

#endif
