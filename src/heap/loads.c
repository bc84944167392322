// Redirects a new library as dlopen returns or, where nprof cannot make that call in its caller's
// stead, at the dlsym that leads into it. Runs on whichever thread loads it.
#include "heap/loads.h"

#include "heap/imports.h"
#include "heap/watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

void *_Atomic loads_real_dlopen, *_Atomic loads_real_dlsym;

// The directories that the library at this address searches. The caller frees the result.
static Dl_serinfo *search_path(const void *address) {
  Dl_info info;
  Dl_serinfo size;
  void *library = NULL;
  if (!dladdr1(address, &info, &library, RTLD_DL_LINKMAP) ||
      dlinfo(library, RTLD_DI_SERINFOSIZE, &size) != 0)
    return NULL;
  Dl_serinfo *path = malloc(size.dls_size + sizeof size);
  if (path) {
    *path = size;
    dlinfo(library, RTLD_DI_SERINFO, path);
  }
  return path;
}

static bool searches_as_we_do(const void *caller) {
  Dl_serinfo *theirs = search_path(caller), *ours = search_path(&loads_real_dlopen);
  bool same = theirs && ours && theirs->dls_cnt == ours->dls_cnt;
  for (unsigned i = 0; same && i < ours->dls_cnt; i++) {
    const Dl_serpath *a = theirs->dls_serpath, *b = ours->dls_serpath;
    same = strcmp(a[i].dls_name, b[i].dls_name) == 0;
  }
  free(theirs);
  free(ours);
  return same;
}

static void *open_and_redirect(const char *name, int flags) {
  void *library = ((void *(*)(const char *, int))loads_real_dlopen)(name, flags);
  imports_catch_up();
  return library;
}

void *loads_route_dlopen(const char *name, const void *caller) {
  int saved_errno = errno;
  // The caller matters only for finding the file.
  bool stand_in = name && watch_is_on() && !strchr(name, '$') &&
                  (strchr(name, '/') || searches_as_we_do(caller));
  errno = saved_errno;
  return stand_in ? (void *)open_and_redirect : loads_real_dlopen;
}

void *loads_route_dlsym(void) {
  imports_catch_up();
  return loads_real_dlsym;
}
