// Reads R's record of a loaded library. On R's main thread.
#include "rstack/routines.h"

#include "record/pages.h"
#include "rstack/objects.h"

#include <R_ext/Rdynload.h>
#include <link.h>
#include <string.h>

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

static robject libraries;

void routines_use(robject loaded) {
  libraries = loaded;
}

// Each element is a list, with an external pointer to R's record as its fifth element.
static const library *find_library(const char *path) {
  enum { PATH = 1, INFO = 4 };
  for (size_t i = 0; i < object_length(false, libraries, R_LIST); i++) {
    robject fields = object_element(false, libraries, R_LIST, i);
    robject pointer = object_element(false, fields, R_LIST, INFO);
    robject name = object_element(false, object_element(false, fields, R_LIST, PATH), R_STRINGS, 0);
    if (name && object_type(false, pointer) == R_POINTER &&
        strcmp((const char *)object_data(name), path) == 0)
      return (const library *)object_field(false, pointer, R_CAR);
  }
  return NULL;
}

const char *routines_name(const char *path, uint64_t offset) {
  const library *info = layout.innermost ? find_library(path) : NULL;
  struct link_map loaded;
  // A match needs the library's own code address in the expected field, which checks the layout.
  return info && pages_peek(&loaded, (uintptr_t)info->handle, sizeof loaded)
             ? search(info, loaded.l_addr + offset)
             : NULL;
}
