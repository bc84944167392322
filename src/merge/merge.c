// Names each recorded stack and gives it its time. Runs on R's main thread.
#include "merge/merge.h"

#include "merge/shares.h"
#include "merge/spin.h"

#include <math.h>
#include <stdlib.h>

#define SECONDS_PER_NS 1e-9

typedef struct {
  path_builder builder;
  merged_table paths; // by anchor and recorded node
  vec pending;
  thread_share *shares;
  uint32_t *nodes; // for each recorded stack, or 0 to leave it out
  uint32_t *stacks;
} merger;

typedef enum { OWN_NONE, OWN_ENTRY, OWN_WORK } own_frames;

typedef struct {
  struct {
    uint32_t anchor, node;
  } key;
  path path;
  own_frames own;
} known_path;

// nprof's frames are never shown. A hook calls the allocator directly, and that is the program's
// time as ever; all else beneath a hook is nprof's, and its caller is charged for it.
static known_path extend(path_builder *b, known_path known, frame_word word) {
  const recording *r = b->from;
  bool is_place = word_kind_of(word) == WORD_PLACE;
  const place_row *place = TABLE_CHECKED_ROW(r->places, place_row, is_place ? word_row(word) : 0);
  const module_row *module = TABLE_CHECKED_ROW(r->modules, module_row, place->module);
  bool is_ours = module->role == MODULE_NPROF;
  if (known.own == OWN_WORK && is_place)
    return known;
  // The loader finds a hook's thread-local storage.
  if (known.own == OWN_ENTRY && (is_ours || strstr(recording_text(r, module->path), "/ld-linux")))
    known.own = OWN_WORK;
  else
    known.own = is_ours ? OWN_ENTRY : OWN_NONE;
  if (known.own == OWN_NONE)
    known.path = path_extend(b, known.path, word);
  return known;
}

// Stacks share most of their frames, so each recorded node is turned into a path only once.
static path path_to(merger *g, uint32_t anchor, uint32_t node, path root) {
  path_builder *b = &g->builder;
  known_path known = {{anchor, node}, root, OWN_NONE};
  g->pending.count = 0;
  while (known.key.node && known.key.node < table_end(&b->from->nodes)) {
    uint32_t id = intern_find(&g->paths.keys, &known.key, sizeof known.key);
    if (id && id <= g->paths.rows.count) {
      known = VEC_AT(g->paths.rows, known_path, id - 1);
      break;
    }
    b->out->failed |= !vec_append(&g->pending, &known.key.node, sizeof node, 1);
    uint32_t parent = TABLE_ROW(b->from->nodes, node_row, known.key.node)->key.parent;
    known.key.node = parent < known.key.node ? parent : 0;
  }
  while (g->pending.count > 0) {
    known.key.node = VEC_AT(g->pending, uint32_t, --g->pending.count);
    frame_word word = TABLE_ROW(b->from->nodes, node_row, known.key.node)->key.word;
    known = extend(b, known, word);
    merged_add(b->out, &g->paths, &known, sizeof known.key, sizeof known);
  }
  return known.path;
}

// Like malloc, operator new leaves its bytes to its caller.
static uint32_t caller_of_new(const path_builder *b, uint32_t node) {
  static const char prefix[] = "operator new";
  for (uint32_t at = node; at; at = path_node(b, at).key.parent) {
    merged_frame frame = path_frame(b, at);
    string_id name = MERGED_ROW(b->out, functions, merged_function, frame.key.function)->key.name;
    if (strncmp(merged_text(b->out, name), prefix, sizeof prefix - 1) == 0)
      node = path_node(b, at).key.parent;
    else if (!frame.key.inlined)
      break;
  }
  return node;
}

static uint32_t name_stack(merger *g, const stack_row *stack) {
  path_builder *b = &g->builder;
  path anchor = path_to(g, 0, stack->key.anchor, (path){0});
  path p = path_to(g, stack->key.anchor, stack->key.node, (path){.node = anchor.node});
  if (p.mode == PATH_PROFILING)
    return 0;
  bool allocates = stack->heap.alloc_bytes && !stack->weight.samples;
  if (allocates)
    p.node = caller_of_new(b, p.node);
  const char *spin = allocates ? NULL : spin_marker(b, stack->key.node);
  if (spin)
    p = path_add_marker(b, p, spin);
  return p.node ? p.node : path_child(b, 0, merged_plain_frame(b->out, "R", "<top level>", 0), 0);
}

static uint32_t add_stack(merger *g, uint32_t thread_id, merged_stack added) {
  merged *m = g->builder.out;
  const recording *r = g->builder.from;
  const thread_row *row = TABLE_ROW(r->threads, thread_row, thread_id);
  merged_thread thread = {
      {r->run->pid, row->tid,
       thread_id ? merged_format(m, "%.15s", row->name) : merged_string(m, "brief threads")}};
  merged_stack key = {.key = {added.key.node, MERGED_ADD(m, threads, &thread)}};
  uint32_t id = MERGED_ADD(m, stacks, &key);
  merged_stack *stack = MERGED_ROW(m, stacks, merged_stack, id);
  stack->samples += added.samples;
  stack->cpu += added.cpu;
  stack->wait += added.wait;
  stack->alloc += added.alloc;
  stack->peak += added.peak;
  return id;
}

static const stack_row *stack_at(const merger *g, uint32_t id) {
  return TABLE_ROW(g->builder.from->stacks, stack_row, id);
}

// R's main thread comes first among the profile's threads.
static void add_stacks(merger *g, bool of_main_thread) {
  const recording *r = g->builder.from;
  for (uint32_t id = 1; id < table_end(&r->stacks); id++) {
    const stack_row *stack = stack_at(g, id);
    if (!g->nodes[id] || (stack->key.thread == r->run->main_thread) != of_main_thread)
      continue;
    const thread_share *share = &g->shares[stack->key.thread];
    double cpu_ns = (double)stack->weight.cpu_ns * share->sampled_factor +
                    (double)stack->weight.system_ns * share->system_factor;
    g->stacks[id] = add_stack(g, stack->key.thread,
                              (merged_stack){{g->nodes[id], 0},
                                             (double)stack->weight.samples,
                                             cpu_ns * SECONDS_PER_NS,
                                             (double)stack->weight.wait_ns * SECONDS_PER_NS,
                                             (double)stack->heap.alloc_bytes,
                                             (double)run_peak_bytes(r->run, &stack->heap)});
  }
}

static void add_unsampled(merger *g) {
  const recording *r = g->builder.from;
  for (uint32_t id = 0; id < table_end(&r->threads); id++) {
    if (g->shares[id].unsampled_ns <= 0)
      continue;
    // The call that created the thread is known even if nothing else is.
    const thread_row *thread = TABLE_ROW(r->threads, thread_row, id);
    path p = path_to(g, 0, thread->anchor_is_birth ? thread->anchor : 0, (path){0});
    p = path_add_marker(&g->builder, p, "<unsampled>");
    add_stack(g, id,
              (merged_stack){{p.node, 0}, .cpu = g->shares[id].unsampled_ns * SECONDS_PER_NS});
  }
}

static void add_timeline_and_regions(merger *g) {
  merged *m = g->builder.out;
  const recording *r = g->builder.from;
  for (uint32_t id = 1; id < table_end(&r->moments); id++) {
    const moment_row *row = TABLE_ROW(r->moments, moment_row, id);
    merged_moment moment = {row->stack < table_end(&r->stacks) ? g->stacks[row->stack] : 0,
                            (double)row->time_ns * SECONDS_PER_NS, row->duration_s};
    bool is_sound = moment.time >= 0 && moment.duration >= 0 && isfinite(moment.duration);
    m->failed |= moment.stack && is_sound && !vec_append(&m->timeline, &moment, sizeof moment, 1);
  }
  for (uint32_t id = 1; id < table_end(&r->regions); id++) {
    const region_row *row = TABLE_ROW(r->regions, region_row, id);
    merged_region region = {merged_string(m, recording_text(r, row->name)), (double)row->entries};
    m->failed |= region.name && !vec_append(&m->regions, &region, sizeof region, 1);
  }
}

static void merge(merger *g) {
  const recording *r = g->builder.from;
  for (uint32_t id = 1; id < table_end(&r->stacks) && !g->builder.out->failed; id++) {
    const stack_row *stack = stack_at(g, id);
    if (stack->key.thread >= table_end(&r->threads) || !(g->nodes[id] = name_stack(g, stack)))
      continue;
    g->shares[stack->key.thread].sampled_ns += (double)stack->weight.cpu_ns;
    g->shares[stack->key.thread].system_ns += (double)stack->weight.system_ns;
  }
  shares_reconcile(r, g->shares);
  add_stacks(g, true);
  add_stacks(g, false);
  add_unsampled(g);
  add_timeline_and_regions(g);
}

bool merge_recording(merged *out, const recording *from, robject base_names, bool debuginfod) {
  merger g = {.builder = {.out = out, .from = from},
              .shares = calloc(table_end(&from->threads), sizeof *g.shares),
              .nodes = calloc(table_end(&from->stacks), sizeof *g.nodes),
              .stacks = calloc(table_end(&from->stacks), sizeof *g.stacks)};
  bool ready = native_init(&g.builder.native, out, from, debuginfod);
  ready &= rnames_init(&g.builder.r, out, from, base_names) && g.shares && g.nodes && g.stacks;
  if (ready)
    merge(&g);
  native_finish(&g.builder.native);
  rnames_free(&g.builder.r);
  vec_free(&g.builder.scratch);
  intern_free(&g.paths.keys);
  vec_free(&g.paths.rows);
  vec_free(&g.pending);
  free(g.shares);
  free(g.nodes);
  free(g.stacks);
  return ready && !out->failed;
}
