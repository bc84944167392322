// Goes through the loader's list. dl_iterate_phdr() holds a lock throughout, which keeps libraries
// from being unloaded, and keeps two threads from being here at once.
#include "heap/imports.h"

#include "heap/hooks.h"
#include "heap/library.h"
#include "heap/watch.h"
#include "record/recording.h"
#include "unwind/loader.h"

#include <dlfcn.h>
#include <errno.h>

static _Atomic bool redirecting;
static _Atomic unsigned long long covered_loads;

typedef struct {
  unsigned long long loads, unloads;
  size_t count, visited;
  bool outdated;
} census;

static int count_library(patches_library *library, size_t size, void *argument) {
  (void)size;
  census *c = argument;
  c->loads = library->dlpi_adds;
  c->unloads = library->dlpi_subs;
  c->count++;
  return 0;
}

static int redirect_if_new(patches_library *library, size_t size, void *argument) {
  (void)size;
  census *c = argument;
  c->outdated = library->dlpi_adds != c->loads || library->dlpi_subs != c->unloads;
  if (c->outdated || !redirecting)
    return 1;
  // New libraries join at the end.
  if (c->count - c->visited++ <= c->loads - covered_loads && !library_redirect(library))
    recording_count_loss(LOSS_HEAP_REFUSED);
  if (c->visited == c->count)
    covered_loads = c->loads;
  return 0;
}

void imports_catch_up(void) {
  if (!watch_is_on() || (loader_load_count && *loader_load_count == covered_loads))
    return;
  int saved_errno = errno;
  for (census c = {.outdated = loader_locked_count() != covered_loads}; c.outdated;) {
    c = (census){0};
    dl_iterate_phdr(count_library, &c);
    // A library is on the list before it has been relocated. This waits until dlopen has ended.
    dladdr(hooks, &(Dl_info){0});
    dl_iterate_phdr(redirect_if_new, &c);
  }
  errno = saved_errno;
}

void imports_redirect(void) {
  hooks_resolve();
  // A forked child keeps its parent's.
  if (!redirecting)
    covered_loads = 0;
  redirecting = true;
  imports_catch_up();
}

static int restore_library(patches_library *library, size_t size, void *unused) {
  (void)size, (void)unused;
  patches_undo(library);
  return 0;
}

void imports_restore(void) {
  if (!atomic_exchange(&redirecting, false))
    return;
  dl_iterate_phdr(restore_library, NULL);
  patches_forget();
}
