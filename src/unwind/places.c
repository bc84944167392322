// Works out the rule for an address seen for the first time. Safe in the handler.
#include "unwind/places.h"

#include "record/cold.h"
#include "unwind/cfi.h"
#include "unwind/contents.h"
#include "unwind/modules.h"

#include <elf.h>

typedef struct {
  place_row place;
  uint32_t id;
} request;

static void guess_rule(const module_row *module, uintptr_t address, arch_code code,
                       place_row *place) {
  uintptr_t start = module->role == MODULE_BLAS ? contents_function_at(module, address) : 0;
  if (start)
    place->function_start = (uint32_t)(start - module->bias);
  arch_frame frame;
  if (place_is_return(place) || !arch_guess_frame(code, start ? address - start : SIZE_MAX, &frame))
    return;
  place->kind = RULE_GUESS;
  place->base_register = frame.base_register;
  place->base_offset = frame.base_offset;
  place->return_offset = frame.return_offset;
  place->fp_offset = frame.fp_offset;
}

static void describe(module_row *module, place_row *place) {
  contents_open(module);
  module->sampled = true;
  uintptr_t address = place_address(place);
  arch_code code = contents_at(module, address, PF_X);
  if (!code.at) {
    place->kind = place_is_return(place) && module->image ? RULE_FALSE : RULE_NONE;
    return;
  }
  arch_code next = code;
  if (place_is_return(place))
    next = (arch_code){code.at + 1, code.before + 1, code.after - 1};

  if (arch_returns_from_signal(next))
    place->kind = RULE_SIGNAL;
  else if (place_is_return(place) && !arch_follows_call(next))
    place->kind = RULE_FALSE;
  else if (!cfi_describe(module, address, place))
    guess_rule(module, address, code, place);
  place->spins = arch_near_spin_hint(code);
}

static void add(void *argument) {
  request *r = argument;
  r->place.module = (uint16_t)modules_find(place_address(&r->place));
  if (!r->place.module) {
    r->id = PLACES_UNKNOWN_CODE;
    return;
  }
  describe(modules_row(r->place.module), &r->place);
  r->id = table_intern(&recorded.places, &r->place);
}

uint32_t places_add(uint64_t key) {
  request r = {.place.key = key};
  cold_run(add, &r);
  return r.id;
}

bool places_start(void) {
  return cfi_init() && table_intern(&recorded.places, &(place_row){.key = PLACE_RETIRED});
}
