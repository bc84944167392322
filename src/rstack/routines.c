// Reads R's record of a loaded library. On R's main thread.
#include "rstack/routines.h"

#include "record/pages.h"
#include "rstack/layout.h"

#include <R_ext/Rdynload.h>
#include <link.h>

enum { DOT_C, DOT_CALL, DOT_FORTRAN, DOT_EXTERNAL, INTERFACES };

// The start of R's DllInfo.
typedef struct {
  const char *path, *name;
  struct link_map *handle;
  int dynamic_lookup, first_count;
  uintptr_t first_routines;
  struct {
    int count;
    uintptr_t routines;
  } others[INTERFACES - 1];
} library;

typedef struct {
  const char *name;
  uintptr_t code;
} routine;

static const char *search(const library *info, uintptr_t code) {
  for (int interface = DOT_C; interface < INTERFACES; interface++) {
    size_t count = interface ? info->others[interface - 1].count : info->first_count;
    uintptr_t routines = interface ? info->others[interface - 1].routines : info->first_routines;
    size_t stride = interface == DOT_C || interface == DOT_FORTRAN ? sizeof(R_CMethodDef)
                                                                   : sizeof(R_CallMethodDef);
    char last = 0;
    if (!count || !pages_peek(&last, routines + count * stride - 1, 1))
      continue;
    for (size_t i = 0; i < count; i++)
      if (((const routine *)(routines + i * stride))->code == code)
        return ((const routine *)(routines + i * stride))->name;
  }
  return NULL;
}

const char *routines_name(const char *path, uint64_t offset) {
  const library *info = layout.find_library ? layout.find_library(path) : NULL;
  struct link_map loaded;
  // A match needs the library's own code address in the expected field, which checks the layout.
  return info && pages_peek(&loaded, (uintptr_t)info->handle, sizeof loaded)
             ? search(info, loaded.l_addr + offset)
             : NULL;
}
