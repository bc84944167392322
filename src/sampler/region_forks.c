// Carries the main thread's open regions into a forked worker, which inherits neither the stacks of
// regions nor the tables that name them. Runs in fork handlers.
#include "sampler/gate.h"
#include "sampler/region_sites.h"
#include "unwind/places.h"

#include <stdio.h>

static struct {
  open_region region;
  uintptr_t opened_at; // a return address; 0 for a region of R code
  char name[REGIONS_MAX_NAME_BYTES + 1];
} heirlooms[REGIONS_MAX_DEPTH];
static uint32_t heirloom_count, last_serial;

void regions_before_fork(void) {
  if (!region_stack_on_main_thread())
    return;
  heirloom_count = 0;
  const region_stack *stack = region_stack_of(arch_thread_pointer());
  if (!stack || stack->epoch != region_stack_epoch || !gate_enter())
    return;
  heirloom_count = stack->depth;
  last_serial = stack->serial;
  for (uint32_t i = 0; i < heirloom_count; i++) {
    heirlooms[i].region = stack->open[i];
    const opening_row *opening =
        TABLE_ROW(recorded.openings, opening_row, heirlooms[i].region.opening);
    text_id name = TABLE_ROW(recorded.regions, region_row, opening->key.region)->name;
    heirlooms[i].opened_at =
        opening->key.place ? place_address(places_row(opening->key.place)) + 1 : 0;
    (void)snprintf(heirlooms[i].name, sizeof heirlooms[i].name, "%s",
                   recording_text(&recorded, name));
  }
  gate_leave();
}

// Their entries were counted in the parent.
void regions_inherit(void) {
  if (!heirloom_count || !gate_enter())
    return;
  region_stack *stack = region_stack_own();
  for (uint32_t i = 0; stack && i < heirloom_count; i++) {
    region_site site = {0};
    uintptr_t at = heirlooms[i].opened_at;
    if (heirlooms[i].region.opening)
      region_sites_name(stack, &site, heirlooms[i].name, SIZE_MAX, at ? region_sites_place(at) : 0);
    stack->open[i] = heirlooms[i].region;
    stack->open[i].opening = site.opening;
    stack->serial = last_serial;
    atomic_signal_fence(memory_order_seq_cst);
    stack->depth = i + 1;
  }
  gate_leave();
}
