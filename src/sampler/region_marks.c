// Decides which open regions a sampled stack still holds, and where they stand in it. Safe in the
// handler.
#include "sampler/region_stack.h"
#include "unwind/modules.h"
#include "unwind/places.h"

typedef enum { REGION_HELD, REGION_UNSEEN, REGION_OVER } verdict;

// The innermost R frame at or outside an address.
static const rframe *call_around(const rstack *calls, uintptr_t address) {
  uint32_t low = 0, high = calls->count - 1;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (calls->frames[middle].address >= address)
      high = middle;
    else
      low = middle + 1;
  }
  return &calls->frames[low];
}

static verdict find_r_opener(const capture *c, const open_region *region, const void **opener) {
  if (!c->calls.count)
    return REGION_OVER;
  const rframe *end = c->calls.frames + c->calls.count;
  for (const rframe *call = call_around(&c->calls, region->frame_top);
       call < end && call->address == region->frame_top; call++)
    if (call->environment == region->environment) {
      *opener = call;
      return REGION_HELD;
    }
  return REGION_UNSEEN;
}

// GCC moves a function's unlikely paths, catch blocks among them, to a part with unwind data of its
// own. Unlike a function, such a part starts with a frame already made.
static bool is_in_split_part(const place_row *place) {
  uintptr_t start = modules_row(place->module)->bias + place->function_start;
  const place_row *first = places_row(place->function_start ? places_get(start, false) : 0);
  return first->kind == RULE_REALIGNED ||
         (first->kind == RULE_PLAIN &&
          (first->base_register != ARCH_SP || first->base_offset > (int32_t)sizeof start));
}

static bool may_share_function(const place_row *a, const place_row *b) {
  return places_share_function(a, b) ||
         (a->module == b->module && (is_in_split_part(a) || is_in_split_part(b)));
}

static verdict find_opener(const capture *c, const open_region *region, const void **opener) {
  const walker *w = &c->native;
  uint32_t low = 0, high = w->count;
  while (low < high) { // for the first frame that lies below the opener's top
    uint32_t middle = (low + high) / 2;
    if (w->frames[middle].sp < region->frame_top)
      high = middle;
    else
      low = middle + 1;
  }
  verdict absent = w->revision ? REGION_OVER : REGION_UNSEEN;
  if (low == 0 || low == w->count || w->frames[low - 1].sp != region->frame_top ||
      w->frames[low - 1].pc != region->return_address)
    return absent;
  if (c->calls.count &&
      call_around(&c->calls, region->frame_top)->environment != region->environment)
    return REGION_UNSEEN;

  const place_row *now = places_row(w->frames[low].place);
  const place_row *then =
      places_row(TABLE_ROW(recorded.openings, opening_row, region->opening)->key.place);
  if (!may_share_function(now, then))
    return absent;
  *opener = &w->frames[low];
  return REGION_HELD;
}

// For a blocked thread these reads race with its waking, and the sample is then thrown away.
__attribute__((no_sanitize("thread"))) uint32_t regions_mark(const capture *c, capture_mode mode) {
  region_stack *stack = region_stack_of(c->thread_pointer);
  if (!stack || stack->epoch != region_stack_epoch)
    return 0;
  uint32_t count = 0;
  for (uint32_t i = 0, depth = stack->depth; i < depth; i++) {
    open_region region = stack->open[i];
    if (!region.opening)
      continue;
    struct region_mark *mark = &c->marks[count];
    mark->opening = region.opening;
    verdict found = region.return_address ? find_opener(c, &region, &mark->after)
                                          : find_r_opener(c, &region, &mark->after);
    count += found == REGION_HELD;
    if (found == REGION_OVER && mode != CAPTURE_BLOCKED) {
      region_stack_abandon(&region);
      stack->open[i].opening = 0;
    }
  }
  return count;
}
