// Names a region the first time that a thread opens it. Runs on that thread.
#include "sampler/region_sites.h"

#include "record/cold.h"
#include "sampler/gate.h"
#include "unwind/modules.h"
#include "unwind/places.h"

typedef struct {
  const char *name;
  size_t bytes;
  region_row region;
  opening_row opening;
  uint32_t id;
} request;

static void add_opening(void *argument) {
  request *r = argument;
  if (!r->opening.key.region) {
    text_id begun = recording_text_begin();
    recording_text_add(r->name, r->bytes);
    r->region.name = recording_text_end(begun);
    r->opening.key.region = table_intern(&recorded.regions, &r->region);
  }
  if (r->opening.key.region)
    r->id = table_intern(&recorded.openings, &r->opening);
}

void region_sites_name(region_stack *stack, region_site *site, const char *name, size_t bytes,
                       uint32_t place) {
  bytes = region_sites_name_length(name, bytes);
  if (!bytes) {
    name = "(unnamed)";
    bytes = strlen(name);
  }
  request r = {name, bytes, .region.key = hash_bytes(name, bytes), .opening.key.place = place};
  r.opening.key.region = TABLE_FIND(recorded.regions, region_row, &r.region);
  r.id = TABLE_FIND(recorded.openings, opening_row, &r.opening);
  if (!r.id && (r.opening.key.region || !recorded.regions.header->overflowed))
    region_stack_run_cold(add_opening, &r);
  site->region = (uint16_t)r.opening.key.region;
  site->opening = r.id;
  if (site->region >= stack->entries_end)
    stack->entries_end = site->region + 1;
}

uint32_t region_sites_place(uintptr_t return_address) {
  uint32_t place = 0;
  for (cold_patience patience = {0}; !place && cold_should_try(&patience);)
    place = modules_refresh() ? places_get(return_address, true) : 0;
  return place;
}

const region_site *region_sites_add(uintptr_t pc, uint64_t name_key, const char *name,
                                    size_t bytes) {
  if (!gate_is_open() || !gate_enter())
    return NULL;
  region_stack *stack = region_stack_own();
  region_site *slot = NULL;
  if (stack) {
    region_site site = {.pc = pc, .name_key = name_key, .stamp = region_sites_stamp()};
    uint64_t refusals = cold_refusals;
    uint32_t place = region_sites_place(pc);
    site.place = *places_row(place);
    if (name_key)
      region_sites_name(stack, &site, name, bytes, place);
    site.is_plain = site.opening && site.place.kind == RULE_PLAIN &&
                    (site.place.base_register == ARCH_SP || site.place.base_register == ARCH_FP);
    for (uint32_t probe = 0; probe < REGION_SITES_PROBES && (!slot || slot->stamp == site.stamp);
         probe++)
      slot = region_sites_slot(stack, pc, name_key, probe);
    *slot = site;
    // It may be incomplete, so it serves only once.
    if (cold_refusals != refusals)
      slot->stamp = 0;
  }
  gate_leave();
  return slot;
}
