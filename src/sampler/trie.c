// The call trie. Runs on the collector.
#include "sampler/trie.h"

static uint32_t find_child(uint32_t parent, frame_word word) {
  node_row wanted = {{parent, word}};
  return TABLE_FIND(recorded.nodes, node_row, &wanted);
}

uint32_t trie_child(uint32_t parent, frame_word word) {
  uint32_t child = find_child(parent, word);
  return child ? child : table_intern(&recorded.nodes, &(node_row){{parent, word}});
}

uint32_t trie_common(uint32_t a, uint32_t b) {
  while (a != b) {
    if (a > b)
      a = trie_parent(a);
    else
      b = trie_parent(b);
  }
  return a;
}

void trie_rewind(capture *stack, uint32_t depth) {
  for (; stack->depth > depth; stack->depth--) {
    if (stack->unplaced)
      stack->unplaced--;
    else
      stack->node = trie_parent(stack->node);
  }
}

void trie_extend(capture *stack, frame_word word) {
  // The last eighth of the table is kept for markers.
  uint32_t limit = recorded.nodes.shape.limit;
  bool has_room = table_end(&recorded.nodes) < limit - limit / 8;
  uint32_t child = stack->unplaced ? 0 : (has_room ? trie_child : find_child)(stack->node, word);
  stack->depth++;
  if (child)
    stack->node = child;
  else
    stack->unplaced++;
}

uint32_t trie_end(const capture *stack) {
  if (!stack->unplaced)
    return stack->node;
  recorded.nodes.header->overflowed = true;
  return trie_child(stack->node, word_make(WORD_MARKER, MARKER_TRUNCATED));
}
