// Makes one tree from another. Runs on R's main thread.
#include "tree/rebuild.h"

#include <limits.h>
#include <stdlib.h>

static int add_node(rebuilt *out, int parent, int key) {
  rebuilt_node *node = out->nodes.count < INT_MAX ? vec_grow(&out->nodes, sizeof *node, 1) : NULL;
  if (!node)
    return 0;
  *node = (rebuilt_node){.parent = parent, .key = key};
  return (int)out->nodes.count;
}

// The child of `parent` with this key, added if it is new; 0 if memory ran out. Most nodes have one
// child, which is found without hashing.
static int child(rebuilt *out, int parent, int key) {
  if (parent) {
    int first = VEC_AT(out->nodes, rebuilt_node, parent - 1).first_child;
    if (!first) {
      first = add_node(out, parent, key);
      VEC_AT(out->nodes, rebuilt_node, parent - 1).first_child = first;
      return first;
    }
    if (VEC_AT(out->nodes, rebuilt_node, first - 1).key == key)
      return first;
  }
  int edge[] = {parent, key};
  uint32_t id = intern_add(&out->later_edges, edge, sizeof edge);
  if (id > out->later_nodes.count) {
    int node = add_node(out, parent, key);
    return vec_append(&out->later_nodes, &node, sizeof node, 1) ? node : 0;
  }
  return id ? VEC_AT(out->later_nodes, int, id - 1) : 0;
}

bool rebuild_merged(tree t, const int *key, int *ends, int count, rebuilt *out) {
  // By old node number: first whether it is on a stack, then its new number.
  int *moved = calloc((size_t)t.count + 1, sizeof *moved);
  if (!moved)
    return false;
  for (int s = 0; s < count; s++)
    moved[ends[s]] = 1;
  for (int i = t.count - 1; i >= 0; i--)
    moved[t.parent[i]] |= moved[i + 1];
  moved[0] = 0;

  bool ok = true;
  for (int i = 0; ok && i < t.count; i++) {
    if (!moved[i + 1])
      continue;
    int parent = moved[t.parent[i]];
    moved[i + 1] = key[i] ? child(out, parent, key[i]) : parent;
    ok = moved[i + 1] || !key[i];
  }
  for (int s = 0; s < count; s++)
    ends[s] = moved[ends[s]];
  free(moved);
  return ok;
}

typedef struct {
  int stack, next; // `next` is the old node to read next
} climber;

// All stacks climb one level at a time, so a node's weight is known before it gets children.
bool rebuild_inverted(tree t, const int *key, int *ends, int count, rebuild_limits limits,
                      rebuilt *out) {
  climber *climbers = calloc((size_t)count + 1, sizeof *climbers);
  double *level_weight = calloc((size_t)count + 1, sizeof *level_weight);
  bool ok = climbers && level_weight;
  for (int s = 0; ok && s < count; s++) {
    climbers[s] = (climber){s, ends[s]};
    ends[s] = 0;
  }
  for (int depth = 0; ok && count > 0 && depth < limits.max_depth; depth++) {
    int level_start = (int)out->nodes.count;
    for (int i = 0; i < count; i++)
      level_weight[i] = 0;
    for (int i = 0; ok && i < count; i++) {
      int s = climbers[i].stack;
      ends[s] = child(out, ends[s], key[climbers[i].next - 1]);
      ok = ends[s] != 0;
      if (ok)
        level_weight[ends[s] - 1 - level_start] += limits.weight[s];
    }
    int kept = 0;
    for (int i = 0; ok && i < count; i++) {
      climber c = {climbers[i].stack, t.parent[climbers[i].next - 1]};
      if (c.next && level_weight[ends[c.stack] - 1 - level_start] >= limits.min_weight)
        climbers[kept++] = c;
    }
    count = kept;
  }
  free(climbers);
  free(level_weight);
  return ok;
}

void rebuild_free(rebuilt *out) {
  vec_free(&out->nodes);
  intern_free(&out->later_edges);
  vec_free(&out->later_nodes);
}
