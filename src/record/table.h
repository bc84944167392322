// An append-only table whose rows never move, with an optional index on each row's first bytes.
// One writer at a time; any number of readers, with no lock. Safe in the handler.
#ifndef NPROF_RECORD_TABLE_H
#define NPROF_RECORD_TABLE_H

#include "base/hash.h"

#include <linux/limits.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
  _Alignas(64) _Atomic uint32_t end; // one past the last row
  _Atomic uint8_t overflowed;        // a row was refused
} table_header;

typedef struct {
  uint32_t row_bytes, key_bytes; // a key has no padding
  uint32_t limit;                // a power of two
} table_shape;

// Rows are numbered from 1. Row 0 is all zeros and stands for "none".
typedef struct {
  char *rows;
  _Atomic uint32_t *slots; // the index of n slots lies at slots + n, so old ones stay readable
  _Atomic uint32_t slot_count;
  table_shape shape;
  table_header *header;
  size_t backed_bytes;
  char path[PATH_MAX];
} table;

// With a `path`, the rows live in that new file, where they outlast the process.
bool table_create(table *t, table_shape shape, const char *path);
// A private copy, with no index, of what another process's table holds now.
bool table_load(table *t, table_shape shape, const char *path);
void table_destroy(table *t);

// Appends `count` rows and returns the first one's number, or 0 if the table or the disk is full.
uint32_t table_append(table *t, const void *rows, uint32_t count);
// The number of the row with this row's key, after appending it if there is none; or 0.
uint32_t table_intern(table *t, const void *row);

static inline uint32_t table_end(const table *t) {
  return atomic_load_explicit(&t->header->end, memory_order_acquire);
}

// The number of the row with this key, or 0. Constant sizes make it a few instructions.
static inline uint32_t table_find(const table *t, const void *key, size_t key_bytes,
                                  size_t row_bytes) {
  uint32_t count = atomic_load_explicit(&t->slot_count, memory_order_acquire);
  for (uint64_t i = hash_bytes(key, key_bytes);; i++) {
    uint32_t id = atomic_load_explicit(&t->slots[count + (i & (count - 1))], memory_order_acquire);
    if (!id || memcmp(t->rows + id * row_bytes, key, key_bytes) == 0)
      return id;
  }
}

#define TABLE_FIND(t, type, row) table_find(&(t), &(row)->key, sizeof((row)->key), sizeof(type))
#define TABLE_ROW(t, type, id) ((type *)(t).rows + (id))
// For a number that came from another process: row 0 if there is no such row.
#define TABLE_CHECKED_ROW(t, type, id) TABLE_ROW(t, type, (id) < table_end(&(t)) ? (id) : 0)

#endif
