// Feeds any bytes to the handler's readers of ELF headers, unwind data and instructions, as a
// library that has just been loaded. A fault in libunwind counts: it would end the user's program.
#include "record/pages.h"
#include "unwind/contents.h"
#include "unwind/loader.h"
#include "unwind/modules.h"
#include "unwind/places.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_BYTES = 1 << 16, ADDRESSES = 96 };

// The loader would run or refuse the bytes, so for a moment its list is replaced by one with them.
static void announce(char *path, void *memory) {
  static const unsigned long long one_load = 1;
  struct link_map library = {.l_addr = (uintptr_t)memory, .l_name = path};
  struct link_map program = {.l_next = &library}, *real = _r_debug.r_map;
  loader_load_count = &one_load;
  _r_debug.r_map = &program;
  modules_start(0);
  modules_refresh();
  _r_debug.r_map = real;
}

static void check_rule(const place_row *place) {
  bool steps = place->kind == RULE_PLAIN || place->kind == RULE_GUESS;
  if (place->base_register >= ARCH_REGISTER_COUNT ||
      (steps && (place->base_offset < 0 || place->return_offset > 0 || place->fp_offset > 0)))
    abort();
}

// Straight from the fuzzer's buffer, where the sanitizer sees a read past either end.
static void read_instructions(const uint8_t *data, size_t size, size_t at) {
  arch_code code = {data + at, at, size - at};
  arch_frame frame;
  arch_follows_call(code);
  arch_returns_from_signal(code);
  arch_near_spin_hint(code);
  arch_guess_frame(code, at, &frame);
  arch_guess_frame(code, data[0], &frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0 || size > MAX_BYTES)
    return 0;
  // Only OpenBLAS has its frames guessed, and a library without a file is copied from memory.
  static char *const paths[] = {"libfuzz.so", "libopenblas.so", "absent.so"};
  char *path = paths[data[size - 1] % 3], *memory = pages_reserve(MAX_BYTES);
  int fd = open(path == paths[2] ? paths[0] : path, O_WRONLY | O_CREAT, 0600);
  if (!memory || write(fd, data, size) != (ssize_t)size || ftruncate(fd, (off_t)size) != 0 ||
      close(fd) != 0 || !recording_create(&recorded, NULL) || !places_start())
    abort();
  memcpy(memory, data, size);
  announce(path, memory);

  for (size_t i = 0; i <= ADDRESSES; i++) {
    size_t at = i * size / ADDRESSES;
    check_rule(places_row(places_get((uintptr_t)memory + at, false)));
    check_rule(places_row(places_get((uintptr_t)memory + at, true)));
    read_instructions(data, size, at);
  }
  contents_close_all();
  recording_destroy(&recorded);
  pages_release(memory, MAX_BYTES);
  return 0;
}
