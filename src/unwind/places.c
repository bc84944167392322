// Works out the rule for an address seen for the first time. Safe in the handler.
#include "unwind/places.h"

#include "record/cold.h"
#include "record/pages.h"
#include "unwind/cfi.h"
#include "unwind/contents.h"
#include "unwind/modules.h"

#include <elf.h>
#include <sys/auxv.h>

// _start makes its one call within this distance.
enum { START_BYTES = 64 };

typedef struct {
  place_row place;
  uint32_t id;
} request;

static void set_rule(place_row *place, rule_kind kind, arch_frame frame) {
  place->kind = kind;
  place->base_register = frame.base_register;
  place->base_offset = frame.base_offset;
  place->return_offset = frame.return_offset;
  place->fp_offset = frame.fp_offset;
}

static void guess_rule(const module_row *module, uintptr_t address, arch_code code,
                       place_row *place) {
  // A program that was linked against an old glibc, as conda's R 4.1 is, has no data for _start.
  if (address - getauxval(AT_ENTRY) < START_BYTES) {
    place->kind = RULE_ROOT;
    return;
  }
  uintptr_t start = module->role == MODULE_BLAS ? contents_function_at(module, address) : 0;
  if (start)
    place->function_start = (uint32_t)(start - module->bias);
  arch_frame frame;
  if (!place_is_return(place) && arch_guess_frame(code, start ? address - start : SIZE_MAX, &frame))
    set_rule(place, RULE_GUESS, frame);
}

// Before version 15, clang's data for aarch64 leaves out epilogues, and describes a prologue only
// once it is over.
static void correct_rule(arch_code code, place_row *place) {
  arch_frame frame;
  if (arch_prove_frame(code, &frame))
    set_rule(place, RULE_PLAIN, frame);
  else if (place->kind == RULE_PLAIN && !place->return_offset && !place->base_offset &&
           arch_guess_frame(code, SIZE_MAX, &frame) && frame.base_offset)
    set_rule(place, RULE_GUESS, frame);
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
  else if (!place_is_return(place))
    correct_rule(code, place);
  place->spins = arch_near_spin_hint(code);
}

// An emulator may keep its signal trampoline in a page that belongs to no module.
static bool is_stray_trampoline(const place_row *place) {
  _Alignas(8) unsigned char code[16];
  return place_is_return(place) && pages_peek(code, place_address(place) + 1, sizeof code) &&
         arch_returns_from_signal((arch_code){code, 0, sizeof code});
}

static void add(void *argument) {
  request *r = argument;
  r->place.module = (uint16_t)modules_find(place_address(&r->place));
  if (r->place.module) {
    describe(modules_row(r->place.module), &r->place);
  } else if (is_stray_trampoline(&r->place)) {
    r->place.kind = RULE_SIGNAL;
  } else {
    r->id = PLACES_UNKNOWN_CODE;
    return;
  }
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
