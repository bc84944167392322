// A ring of words. A writer claims space with one atomic step, and stores its length last.
#include "sampler/ring.h"

#include "record/pages.h"
#include "record/recording.h"
#include "sampler/trie.h"

enum { RING_WORDS = 1 << 20 };

typedef struct {
  sample sample;
  capture *stack;
  uint32_t kept, added;
} header;

enum { HEADER_WORDS = sizeof(header) / sizeof(uint32_t) };

static uint32_t *words;
static _Alignas(64) _Atomic uint32_t head;
static _Alignas(64) _Atomic uint32_t tail;

bool ring_create(void) {
  head = tail = 0;
  words = pages_reserve(RING_WORDS * sizeof *words);
  return words != NULL;
}

void ring_destroy(void) {
  pages_release(words, RING_WORDS * sizeof *words);
  words = NULL;
}

static uint32_t *word_at(uint32_t position) {
  return &words[position % RING_WORDS];
}

bool ring_is_half_full(void) {
  uint32_t taken = tail;
  return head - taken > RING_WORDS / 2;
}

bool ring_push(const sample *s, capture *stack) {
  union {
    header fields;
    uint32_t words[HEADER_WORDS];
  } h = {{*s, stack, stack ? stack->kept : 0, stack ? stack->count - stack->kept : 0}};
  uint32_t length = 1 + HEADER_WORDS + h.fields.added, start = head;
  do {
    // Signed, since the collector may by now have passed `start`.
    if ((int32_t)(start + length - tail) > RING_WORDS) {
      recording_count_loss(LOSS_DROPPED);
      if (stack)
        capture_discard(stack);
      return false;
    }
  } while (!atomic_compare_exchange_weak(&head, &start, start + length));

  uint32_t at = start + 1;
  for (size_t i = 0; i < HEADER_WORDS; i++)
    *word_at(at++) = h.words[i];
  for (uint32_t i = 0; i < h.fields.added; i++)
    *word_at(at++) = stack->words[h.fields.kept + i];
  __atomic_store_n(word_at(start), length, __ATOMIC_RELEASE);
  return true;
}

// Any word may become a length, so each is cleared.
static uint32_t take_word(uint32_t position) {
  uint32_t word = *word_at(position);
  *word_at(position) = 0;
  return word;
}

bool ring_pop(sample *s, uint32_t *node) {
  uint32_t at = tail;
  if (!__atomic_load_n(word_at(at), __ATOMIC_ACQUIRE))
    return false;
  take_word(at++);
  union {
    header fields;
    uint32_t words[HEADER_WORDS];
  } h;
  for (size_t i = 0; i < HEADER_WORDS; i++)
    h.words[i] = take_word(at++);
  if (h.fields.stack)
    trie_rewind(h.fields.stack, h.fields.kept);
  for (uint32_t i = 0; i < h.fields.added; i++)
    trie_extend(h.fields.stack, take_word(at++));
  *s = h.fields.sample;
  *node = h.fields.stack ? trie_end(h.fields.stack) : 0;
  tail = at;
  return true;
}
