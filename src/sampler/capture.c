// Interleaves native frames, R's contexts and regions by their addresses on the stack, which needs
// no symbols. Safe in the handler.
#include "sampler/capture.h"

#include "record/pages.h"
#include "rstack/primitives.h"
#include "sampler/regions.h"
#include "unwind/modules.h"
#include "unwind/places.h"

static void *take(char **memory, size_t bytes) {
  *memory += bytes;
  return *memory - bytes;
}

bool capture_reset(capture *c, bool is_main, uintptr_t stack_top, uintptr_t thread_pointer) {
  if (!c->memory) {
    c->native.limit = is_main ? CAPTURE_MAIN_NATIVE_FRAMES : CAPTURE_OTHER_NATIVE_FRAMES;
    c->calls.limit = is_main ? CAPTURE_R_FRAMES : 0;
    size_t native_bytes = c->native.limit * sizeof(walk_frame);
    size_t call_bytes = c->calls.limit * sizeof(rframe);
    size_t mark_bytes = REGIONS_MAX_DEPTH * sizeof *c->marks;
    size_t word_count = (size_t)c->native.limit + c->calls.limit + REGIONS_MAX_DEPTH + 1;
    c->bytes = 2 * native_bytes + 2 * call_bytes + mark_bytes + word_count * sizeof *c->words;
    char *memory = c->memory = pages_reserve(c->bytes);
    if (!memory)
      return false;
    c->native.frames = take(&memory, native_bytes);
    c->native.fresh = take(&memory, native_bytes);
    c->calls.frames = take(&memory, call_bytes);
    c->calls.spare = take(&memory, call_bytes);
    c->marks = take(&memory, mark_bytes);
    c->words = (frame_word *)memory;
  }
  walk_reset(&c->native, stack_top);
  c->thread_pointer = thread_pointer;
  c->calls.count = c->count = 0;
  return true;
}

void capture_destroy(capture *c) {
  pages_release(c->memory, c->bytes);
  c->memory = NULL;
}

// A clobbered frame register can lead a walk to the root by way of return addresses that old calls
// left behind. R's innermost call then lies in a frame that is not R's.
static bool walk_misses_r(const capture *c) {
  const walker *w = &c->native;
  uint32_t i = w->count - 1;
  while (i > 0 && walk_frame_top(w, i) <= c->calls.frames[0].address)
    i--;
  uint32_t place = w->frames[i].place;
  return i > 0 && place && c->calls.frames[0].address >= w->frames[i].sp &&
         modules_row(places_row(place)->module)->role != MODULE_R;
}

// A primitive whose name the native frames do not give, and the frame that it stands before.
typedef struct {
  uint32_t before;
  text_id name;
} primitive_mark;

static primitive_mark find_primitive(const capture *c) {
  enum { MAX_FRAMES = 48 };
  const walker *w = &c->native;
  const rframe *call = &c->calls.frames[0];
  uintptr_t interpreter = call->at.bytecode ? *layout.pc_address : 0, code = 0;
  uint32_t at = 0;
  bool in_r = false;
  for (uint32_t i = w->count; i-- > 0 && w->count - i < MAX_FRAMES;) {
    const place_row *place = places_row(w->frames[i].place);
    const module_row *module = modules_row(place->module);
    if (interpreter >= w->frames[i].sp && interpreter < walk_frame_top(w, i)) {
      if (code)
        return (primitive_mark){at, primitives_running(code, &call->at)};
      return (primitive_mark){i + 1, in_r ? primitives_operator(&call->at) : 0};
    }
    uintptr_t start = module->bias + place->function_start;
    if (start == layout.evaluator || walk_frame_top(w, i) > call->address)
      break;
    in_r = module->role == MODULE_R;
    primitives_code primitive = in_r && !code ? primitives_at(start) : (primitives_code){0};
    if (primitive.first_name && !primitive.shared)
      return (primitive_mark){0};
    if (primitive.first_name) {
      code = start;
      at = i;
    }
  }
  return (primitive_mark){at, code ? primitives_running(code, NULL) : 0};
}

typedef struct {
  frame_word *words;
  uint32_t count, kept;
  const struct region_mark *mark, *marks_end;
} writer;

static inline void put(writer *out, frame_word word) {
  if (out->count < out->kept && out->words[out->count] != word)
    out->kept = out->count;
  out->words[out->count++] = word;
}

static inline void put_frame(writer *out, word_kind kind, uint32_t row, const void *frame) {
  put(out, row ? word_make(kind, row) : word_make(WORD_MARKER, MARKER_TRUNCATED));
  for (; out->mark < out->marks_end && out->mark->after == frame; out->mark++)
    put(out, word_make(WORD_OPENING, out->mark->opening));
}

// A profile that started at R's top level has no call to mark where its callers end. They are the
// frames that start R and read its input.
static uint32_t top_level_frames(const walker *w) {
  uint32_t count = 0;
  for (; count < w->count; count++) {
    const place_row *place = places_row(w->frames[count].place);
    const module_row *module = modules_row(place->module);
    if ((module->role != MODULE_R && module->role != MODULE_RUNTIME) ||
        module->bias + place->function_start == layout.evaluator)
      break;
  }
  return count;
}

void capture_stack(capture *c, arch_registers from, capture_mode mode) {
  const walker *w = &c->native;
  walk_stack(&c->native, from, mode == CAPTURE_CALLED);
  primitive_mark primitive = {0};
  if (c->calls.limit) {
    frames_read(&c->calls, from.sp, mode == CAPTURE_BLOCKED);
    if (walk_misses_r(c))
      walk_reject(&c->native);
    if (layout.primitives && mode != CAPTURE_BLOCKED)
      primitive = find_primitive(c);
  }
  writer out = {c->words, 0, c->count, c->marks, c->marks + regions_mark(c, mode)};

  const rframe *calls = c->calls.frames;
  uint32_t left = c->calls.count;
  uintptr_t callers_from = left ? calls[left - 1].address : UINTPTR_MAX;
  uint32_t first = left && callers_from == UINTPTR_MAX ? top_level_frames(w) : 0;
  for (uint32_t i = first; i < w->count; i++) {
    uintptr_t top = walk_frame_top(w, i);
    if (top > callers_from)
      continue;
    for (; left && calls[left - 1].address >= top; left--)
      put_frame(&out, WORD_RSITE, calls[left - 1].rsite, &calls[left - 1]);
    if (i == primitive.before && primitive.name)
      put(&out, word_make(WORD_PRIMITIVE, primitive.name));
    put_frame(&out, WORD_PLACE, w->frames[i].place, &w->frames[i]);
  }
  for (; left; left--)
    put_frame(&out, WORD_RSITE, calls[left - 1].rsite, &calls[left - 1]);
  c->count = out.count;
  c->kept = out.kept < out.count ? out.kept : out.count;
}
