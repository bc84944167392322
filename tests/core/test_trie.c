// The call trie, up to its limit.
#include "check.h"
#include "sampler/trie.h"

enum { LIMIT = 1 << 12, DEPTH = 12 };

static void start(void) {
  CHECK(recording_create(&recorded, NULL));
  recorded.nodes.shape.limit = LIMIT;
}

TEST(two_stacks_have_their_shared_callers_in_common) {
  start();
  uint32_t root = trie_child(0, 1), left = trie_child(root, 2), right = trie_child(root, 3);
  uint32_t leaf = trie_child(left, 3);
  CHECK(trie_child(root, 2) == left && leaf != right);
  CHECK(trie_common(leaf, right) == root && trie_common(left, leaf) == left);
  CHECK_EQUAL(trie_common(leaf, trie_child(0, 2)), 0);
}

// True if it was whole. Otherwise it must be the stack's own outer frames, and then a marker.
static bool check_path(uint32_t node, const frame_word *words) {
  bool whole = trie_word(node) != word_make(WORD_MARKER, MARKER_TRUNCATED);
  node = whole ? node : trie_parent(node);
  uint32_t depth = 0;
  for (uint32_t at = node; at; at = trie_parent(at))
    depth++;
  CHECK(whole ? depth == DEPTH : depth < DEPTH);
  for (; node; node = trie_parent(node))
    CHECK_EQUAL(trie_word(node), words[--depth]);
  return whole;
}

TEST(a_full_trie_cuts_new_stacks_short) {
  start();
  capture stack = {0};
  frame_word words[DEPTH] = {0};
  size_t cut = 0, whole_since = 0;
  for (uint64_t i = 0, seed = 1; i < 100000; i++) {
    uint32_t kept = i ? check_random(&seed, DEPTH) : 0;
    trie_rewind(&stack, kept);
    for (uint32_t at = kept; at < DEPTH; at++)
      trie_extend(&stack, words[at] = 1 + check_random(&seed, 2));
    uint32_t node = trie_end(&stack);
    if (!node) // even the markers' share is used up
      break;
    bool whole = check_path(node, words);
    cut += !whole;
    whole_since += cut && whole;
    CHECK_EQUAL(recorded.nodes.header->overflowed, cut > 0);
  }
  CHECK(cut >= LIMIT / 8 && whole_since > 100);
  CHECK_EQUAL(table_end(&recorded.nodes), LIMIT);
}
