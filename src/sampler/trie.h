// The call trie: each distinct stack is one node. For the collector.
#ifndef NPROF_SAMPLER_TRIE_H
#define NPROF_SAMPLER_TRIE_H

#include "record/recording.h"
#include "sampler/capture.h"

static inline uint32_t trie_parent(uint32_t node) {
  return TABLE_ROW(recorded.nodes, node_row, node)->key.parent;
}

static inline frame_word trie_word(uint32_t node) {
  return TABLE_ROW(recorded.nodes, node_row, node)->key.word;
}

// 0 if the trie is full.
uint32_t trie_child(uint32_t parent, frame_word word);
// The deepest node on both paths.
uint32_t trie_common(uint32_t a, uint32_t b);

// A thread's next stack is its previous one, cut to `depth` and then extended.
void trie_rewind(capture *stack, uint32_t depth);
void trie_extend(capture *stack, frame_word word);
// Its node. Once the trie is full, a new stack ends in <truncated> where it leaves the old ones.
uint32_t trie_end(const capture *stack);

#endif
