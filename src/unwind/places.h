// The rule cache: each address in the code is examined once, and numbered. Safe in the handler.
#ifndef NPROF_UNWIND_PLACES_H
#define NPROF_UNWIND_PLACES_H

#include "record/recording.h"

// The first place stands for every address outside the modules, such as code made at run time.
enum { PLACES_UNKNOWN_CODE = 1 };

bool places_start(void);
uint32_t places_add(uint64_t key);

// The place of an address, or 0 if the cold path was busy or the table is full.
static inline uint32_t places_get(uintptr_t address, bool is_return) {
  place_row wanted = {.key = (address << 1 | is_return) & ~PLACE_RETIRED};
  uint32_t id = TABLE_FIND(recorded.places, place_row, &wanted);
  return id ? id : places_add(wanted.key);
}

static inline const place_row *places_row(uint32_t id) {
  return TABLE_ROW(recorded.places, place_row, id);
}

static inline bool places_share_function(const place_row *a, const place_row *b) {
  return a->function_start && a->function_start == b->function_start && a->module == b->module;
}

#endif
