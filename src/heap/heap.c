// Sets the parts of the memory profiler up and takes them down. Runs on R's main thread.
#include "heap/heap.h"

#include "heap/blocks.h"
#include "heap/draw.h"
#include "heap/imports.h"
#include "heap/watch.h"
#include "sampler/peak.h"

bool heap_start(void) {
  // Each is called, so that none keeps a pointer from before a fork.
  bool ready = blocks_create();
  ready &= peak_create();
  watch_start();
  draw_start();
  if (ready)
    imports_redirect();
  return ready;
}

void heap_restore_libraries(void) {
  imports_restore();
}

void heap_stop(void) {
  if (!watch_is_on())
    return;
  watch_stop();
  peak_destroy();
  blocks_destroy();
}
