// Chooses where a worker thread's stack stands. A worker cannot safely read R's stack, so it only
// notes a fingerprint of it, which is matched here with the main thread's own samples. Runs on the
// collector.
#include "sampler/anchors.h"

#include "record/pages.h"
#include "sampler/proc.h"
#include "sampler/tally.h"
#include "sampler/trie.h"
#include "unwind/modules.h"
#include "unwind/places.h"

enum { MAX_HELD = 1 << 13, MEMORY_SLOTS = 512, HISTORY_SLOTS = 1 << 12, ENTRY_FRAMES = 3 };

typedef struct {
  uint64_t fingerprint;
  uint32_t node;
  bool joining;
} sighting;

typedef struct {
  sample sample;
  uint32_t node;
} held_sample;

typedef struct {
  int64_t time_ns;
  uint32_t node;
} dated_node;

static struct {
  sighting last;
  size_t history_count;
  size_t held_count;
  sighting by_fingerprint[MEMORY_SLOTS];
  sighting grafts[MEMORY_SLOTS];     // by fingerprint and the worker's function
  dated_node history[HISTORY_SLOTS]; // of the main thread
  held_sample held[MAX_HELD];
} * state;

// A worker's outermost frames outside the threading runtimes.
typedef struct {
  const place_row *entries[ENTRY_FRAMES];
  size_t count;
  bool in_pool;
} worker_stack;

static const place_row *place_at(uint32_t node) {
  frame_word word = trie_word(node);
  return word_kind_of(word) == WORD_PLACE ? places_row(word_row(word)) : NULL;
}

static module_role role_of(const place_row *place) {
  return modules_row(place->module)->role;
}

static bool is_pool(module_role role) {
  return role == MODULE_OPENMP || role == MODULE_TBB || role == MODULE_BLAS;
}

static bool is_r_frame(uint32_t node) {
  return !node || word_kind_of(trie_word(node)) == WORD_RSITE;
}

static worker_stack read_worker(uint32_t node) {
  worker_stack w = {0};
  for (; node; node = trie_parent(node)) {
    const place_row *place = place_at(node);
    module_role role = place ? role_of(place) : MODULE_RUNTIME;
    if (role == MODULE_RUNTIME)
      continue;
    w.in_pool = is_pool(role);
    if (role == MODULE_OPENMP || role == MODULE_TBB)
      continue;
    memmove(w.entries + 1, w.entries, (ENTRY_FRAMES - 1) * sizeof(void *));
    w.entries[0] = place;
    w.count += w.count < ENTRY_FRAMES;
  }
  return w;
}

static uint32_t innermost_r_frame(uint32_t node) {
  // A region of R code follows its call's frame.
  while (!is_r_frame(node) &&
         !(word_kind_of(trie_word(node)) == WORD_OPENING && is_r_frame(trie_parent(node))))
    node = trie_parent(node);
  return node;
}

// The frame that called into the threading runtimes; `through_pool` says if it was to a pool's.
static uint32_t caller_of_runtime(uint32_t node, bool *through_pool) {
  for (; node; node = trie_parent(node)) {
    const place_row *place = place_at(node);
    if (place ? role_of(place) != MODULE_RUNTIME && !is_pool(role_of(place))
              : word_kind_of(trie_word(node)) != WORD_MARKER)
      break;
    *through_pool |= place && is_pool(role_of(place));
  }
  return node;
}

// In OpenMP, TBB and OpenBLAS the main thread does a share of the work, in the same function as the
// workers. They belong under its caller there.
static uint32_t find_graft(uint32_t node, const worker_stack *w) {
  for (size_t i = 0; i < w->count; i++) {
    uint32_t graft = 0;
    for (uint32_t at = node; !is_r_frame(at); at = trie_parent(at))
      if (place_at(at) && places_share_function(place_at(at), w->entries[i]))
        graft = trie_parent(at);
    if (graft)
      return graft;
  }
  return 0;
}

static bool runs_in_module(uint32_t node, uint16_t module) {
  for (; !is_r_frame(node); node = trie_parent(node))
    if (place_at(node) && place_at(node)->module == module)
      return true;
  return false;
}

static uint32_t choose_graft(uint64_t fingerprint, const worker_stack *w,
                             const sighting *const *matches, size_t count) {
  uint64_t key = hash_word(fingerprint, w->count ? w->entries[0]->function_start : 0);
  sighting *remembered = &state->grafts[key % MEMORY_SLOTS];
  for (size_t i = 0; i < count; i++) {
    uint32_t graft = find_graft(matches[i]->node, w);
    if (graft) {
      *remembered = (sighting){key, graft, false};
      return graft;
    }
  }
  bool same_call = count && remembered->fingerprint == key &&
                   innermost_r_frame(remembered->node) == innermost_r_frame(matches[0]->node);
  return same_call ? remembered->node : 0;
}

// The R call that the main thread was in both before and after it created a thread, or 0.
static uint32_t call_around_birth(const thread_row *thread) {
  int64_t born_ns = proc_thread_birth_ns(thread->tid);
  uint32_t node = 0;
  for (size_t back = 1; born_ns && back <= state->history_count && back <= HISTORY_SLOTS; back++) {
    const dated_node *seen = &state->history[(state->history_count - back) % HISTORY_SLOTS];
    bool is_after = seen->time_ns > born_ns + PROC_BIRTH_PRECISION_NS;
    node = back == 1 || is_after ? seen->node : trie_common(node, seen->node);
    if (seen->time_ns < born_ns)
      return innermost_r_frame(node);
  }
  return 0;
}

static uint32_t choose_anchor(const held_sample *held, thread_row *thread, const sighting *next) {
  uint64_t fingerprint = held->sample.fingerprint;
  const sighting *all[] = {&state->last, next, &state->by_fingerprint[fingerprint % MEMORY_SLOTS]};
  const sighting *matches[3];
  size_t count = 0;
  for (size_t i = 0; i < 3; i++)
    if (all[i]->fingerprint == fingerprint)
      matches[count++] = all[i];

  worker_stack w = read_worker(held->node);
  bool born_here = thread->anchor_is_birth && !w.in_pool;
  uint32_t graft = born_here ? 0 : choose_graft(fingerprint, &w, matches, count);
  if (graft)
    return graft;
  // An idle pool thread stays under the work that it last did. OpenBLAS idles in its own code.
  bool idle = w.in_pool && w.count <= (w.count && role_of(w.entries[0]) == MODULE_BLAS);
  if (idle && thread->anchor)
    return thread->anchor;
  for (size_t i = 0; i < count; i++) {
    bool through_pool = false;
    uint32_t caller = caller_of_runtime(matches[i]->node, &through_pool);
    if (matches[i]->joining || (through_pool && w.in_pool))
      return caller;
  }
  if (born_here)
    return thread->anchor;
  if (count && !idle &&
      (w.in_pool || (w.count && runs_in_module(matches[0]->node, w.entries[0]->module))))
    return innermost_r_frame(matches[0]->node);
  if (w.in_pool && !idle)
    return innermost_r_frame(trie_common(state->last.node, next->node));
  return thread->anchor;
}

static void release_held(const sighting *next) {
  for (size_t i = 0; i < state->held_count; i++) {
    const held_sample *held = &state->held[i];
    // It waited only to keep its place among the allocations.
    if (held->sample.kind == SAMPLE_FREE) {
      tally_add(&held->sample, 0, 0);
      continue;
    }
    thread_row *thread = TABLE_ROW(recorded.threads, thread_row, held->sample.thread);
    if (!thread->has_been_placed && !thread->anchor_is_birth)
      thread->anchor = call_around_birth(thread);
    thread->has_been_placed = true;
    uint32_t anchor = choose_anchor(held, thread, next);
    if (!thread->anchor_is_birth || read_worker(held->node).in_pool)
      thread->anchor = anchor;
    tally_add(&held->sample, held->node, anchor);
  }
  state->held_count = 0;
}

void anchors_see_main(int64_t time_ns, uint64_t fingerprint, uint32_t node, bool joining) {
  sighting seen = {fingerprint, node, joining};
  state->history[state->history_count++ % HISTORY_SLOTS] = (dated_node){time_ns, node};
  release_held(&seen);
  state->last = state->by_fingerprint[fingerprint % MEMORY_SLOTS] = seen;
}

void anchors_see_birth(uint32_t thread, uint32_t node) {
  bool through_pool = false;
  thread_row *row = TABLE_ROW(recorded.threads, thread_row, thread);
  row->anchor = caller_of_runtime(node, &through_pool);
  row->anchor_is_birth = true;
}

void anchors_add(const sample *s, uint32_t node) {
  if (state->held_count == MAX_HELD)
    release_held(&state->last);
  state->held[state->held_count++] = (held_sample){*s, node};
}

bool anchors_start(void) {
  state = pages_reserve(sizeof *state);
  return state != NULL;
}

void anchors_stop(void) {
  if (state)
    release_held(&state->last);
  pages_release(state, sizeof *state);
  state = NULL;
}
