// Everything that one profile records, as raw tables. Safe in the handler.
#ifndef NPROF_RECORD_RECORDING_H
#define NPROF_RECORD_RECORDING_H

#include "record/rows.h"
#include "record/table.h"

// Name, row type, key size and row limit. A table refers only to those after it, so that one read
// later from a running process is never behind one read earlier.
#define RECORDING_TABLES(X)                                                                        \
  X(moments, moment_row, 0, 1 << 18)                                                               \
  X(stacks, stack_row, RECORDING_KEY(stack_row), 1 << 21)                                          \
  X(runs, run_row, 0, 2)                                                                           \
  X(threads, thread_row, 0, 1 << 16)                                                               \
  X(nodes, node_row, RECORDING_KEY(node_row), 1 << 23)                                             \
  X(openings, opening_row, RECORDING_KEY(opening_row), RECORDING_MAX_OPENINGS)                     \
  X(regions, region_row, RECORDING_KEY(region_row), RECORDING_MAX_REGIONS)                         \
  X(rsites, rsite_row, RECORDING_KEY(rsite_row), 1 << 19)                                          \
  X(rfunctions, rfunction_row, RECORDING_KEY(rfunction_row), 1 << 18)                              \
  X(rfiles, rfile_row, RECORDING_KEY(rfile_row), 1 << 16)                                          \
  X(places, place_row, RECORDING_KEY(place_row), 1 << 20)                                          \
  X(modules, module_row, 0, 1 << 13)                                                               \
  X(text, char, 0, 1 << 26)
#define RECORDING_KEY(type) sizeof(((type *)0)->key)

enum { RECORDING_MAX_REGIONS = 1 << 12, RECORDING_MAX_OPENINGS = 1 << 16 };

// The collector writes moments, stacks and nodes. The rest grow only inside cold_run().
typedef struct {
#define X(name, type, key_bytes, limit) table name;
  RECORDING_TABLES(X)
#undef X
  run_row *run;
  bool foreign; // another process recorded it
} recording;

// The one that this process is making, or has just made.
extern recording recorded;

// With a `directory`, the tables are files in it, and another process can load them at any time.
// After a failure, as after success, call recording_destroy().
bool recording_create(recording *r, const char *directory);
bool recording_load(recording *r, const char *directory);
void recording_destroy(recording *r);
// Whether the recording in that directory may still lack samples from before this time.
bool recording_lags(const char *directory, int64_t time_ns);

// Text is added piece by piece and then ended. 0 stands for no text, and reads as "".
text_id recording_text_begin(void);
void recording_text_add(const char *bytes, size_t count);
text_id recording_text_end(text_id begun);
text_id recording_add_string(const char *string);
const char *recording_text(const recording *r, text_id id);

static inline void recording_count_loss(loss_kind kind) {
  atomic_fetch_add_explicit(&recorded.run->losses[kind], 1, memory_order_relaxed);
}

#endif
