// A chained hash table of live blocks, behind one lock. Runs on whichever thread allocates or
// frees.
#include "heap/blocks.h"

#include "record/clock.h"
#include "record/pages.h"
#include "record/recording.h"
#include "sampler/gate.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_PAUSES = 5000 };
#define PAUSE_NS CLOCK_MS

typedef struct {
  uintptr_t address;
  uint64_t serial;
  uint32_t next; // in its bucket, or among the spare ones
} block;

_Atomic uint32_t blocks_tags[1 << BLOCKS_BUCKET_BITS];
_Atomic uint64_t blocks_serial;

static struct {
  pthread_mutex_t lock;
  bool stalled;
  uint32_t used, spare;
  uint32_t buckets[1 << BLOCKS_BUCKET_BITS];
  block blocks[PEAK_MAX_BLOCKS]; // from 1
} * state;

bool blocks_create(void) {
  for (size_t i = 0; i < 1 << BLOCKS_BUCKET_BITS; i++)
    atomic_store_explicit(&blocks_tags[i], 0, memory_order_relaxed);
  state = pages_reserve(sizeof *state);
  return state && pthread_mutex_init(&state->lock, NULL) == 0;
}

void blocks_destroy(void) {
  pages_release(state, sizeof *state);
  state = NULL;
}

// Unlike a handler, an allocation can wait for the collector. After one lost record the total would
// be wrong for good, so none follows it, and the peak stays that of the time before.
static void send(const sample *s, capture *stack) {
  if (state->stalled)
    return;
  struct timespec pause = clock_timespec(PAUSE_NS);
  int pauses = 0;
  for (; pauses < MAX_PAUSES && ring_is_half_full() && gate_is_open(); pauses++)
    syscall(SYS_nanosleep, &pause, NULL);
  state->stalled = pauses == MAX_PAUSES || !ring_push(s, stack);
  if (state->stalled)
    recording_count_loss(LOSS_HEAP_STALLED);
}

void blocks_add(uintptr_t address, sample *s, capture *stack) {
  pthread_mutex_lock(&state->lock);
  s->block = state->spare ? state->spare : state->used + 1 < PEAK_MAX_BLOCKS ? ++state->used : 0;
  if (s->block) {
    blocks_key key = blocks_key_of(address);
    state->spare = state->blocks[s->block].next;
    state->blocks[s->block] = (block){address, ++blocks_serial, state->buckets[key.bucket]};
    state->buckets[key.bucket] = s->block;
    blocks_tags[key.bucket] |= key.tag;
  } else {
    recording_count_loss(LOSS_HEAP_BLOCKS);
  }
  send(s, stack);
  pthread_mutex_unlock(&state->lock);
}

void blocks_remove(uintptr_t address, uint64_t serial) {
  uint32_t bucket = blocks_key_of(address).bucket, tags = 0;
  pthread_mutex_lock(&state->lock);
  for (uint32_t *link = &state->buckets[bucket], id = 0; (id = *link);) {
    block *b = &state->blocks[id];
    if (b->address != address || b->serial > serial) {
      tags |= blocks_key_of(b->address).tag;
      link = &b->next;
      continue;
    }
    *link = b->next;
    b->next = state->spare;
    state->spare = id;
    send(&(sample){.kind = SAMPLE_FREE, .block = id}, NULL);
  }
  atomic_store_explicit(&blocks_tags[bucket], tags, memory_order_relaxed);
  pthread_mutex_unlock(&state->lock);
}
