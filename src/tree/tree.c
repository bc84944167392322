// Passes over a parent-linked tree. Runs on R's main thread.
#include "tree/tree.h"

#include <stdlib.h>

void tree_depths(tree t, int *depth) {
  for (int i = 0; i < t.count; i++)
    depth[i] = t.parent[i] ? depth[t.parent[i] - 1] + 1 : 1;
}

void tree_preorder(tree t, const int *order, int *position, int *size) {
  for (int i = 0; i < t.count; i++)
    size[i] = 1;
  for (int i = t.count - 1; i >= 0; i--)
    if (t.parent[i])
      size[t.parent[i] - 1] += size[i];

  // Each parent hands out its subtree from the far end, which leaves it a size of 1. So a child's
  // own size must be read before any is handed out.
  for (int i = 0; i < t.count; i++)
    position[i] = size[i];
  int roots_left = t.count + 1;
  for (int k = t.count - 1; k >= 0; k--) {
    int i = order ? order[k] - 1 : k;
    int *left = t.parent[i] ? &size[t.parent[i] - 1] : &roots_left;
    *left -= position[i];
    position[i] = *left;
  }
  for (int i = 0; i < t.count; i++)
    if (t.parent[i])
      position[i] += position[t.parent[i] - 1];
  for (int i = t.count - 1; i >= 0; i--)
    if (t.parent[i])
      size[t.parent[i] - 1] += size[i];
}

void tree_first(tree t, const int *rank, const int *restart, int *first) {
  for (int i = 0; i < t.count; i++) {
    int above = t.parent[i] && !restart[i] ? first[t.parent[i] - 1] : 0;
    first[i] = rank[i] > (above ? rank[above - 1] : 0) ? i + 1 : above;
  }
}

bool tree_outermost(tree t, const int *group, int groups, int *outermost) {
  size_t count = (size_t)t.count;
  int *size = calloc(2 * count + (size_t)groups + 1, sizeof *size);
  if (!size)
    return false;
  int *visit = size + count;
  int *covered_until = visit + count;
  tree_preorder(t, NULL, outermost, size);
  for (int i = 0; i < t.count; i++)
    visit[outermost[i] - 1] = i;
  for (int at = 0; at < t.count; at++) {
    int i = visit[at];
    bool first = at >= covered_until[group[i]];
    if (first)
      covered_until[group[i]] = at + size[i];
    outermost[i] = first ? group[i] : 0;
  }
  free(size);
  return true;
}

void tree_accumulate(tree t, double *weight) {
  for (int i = t.count - 1; i >= 0; i--)
    if (t.parent[i])
      weight[t.parent[i] - 1] += weight[i];
}
