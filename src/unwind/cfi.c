// Asks libunwind to step once from made-up registers, and reads the rule off the result. Its remote
// interface takes no loader lock, and every read goes through this file. Safe in the handler.
#include "unwind/cfi.h"

#include "unwind/cfi_check.h"
#include "unwind/contents.h"
#include "unwind/signing.h"

#include <libunwind.h>

// Exported for libunwind's own ptrace and core-file libraries, but in no installed header.
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                        void *);

// A made-up value is an origin, in bits that no real address has, plus a small offset. An origin is
// a register, or one of the loads that libunwind has made from made-up addresses.
enum { ORIGIN_SHIFT = 52, FIRST_LOAD = 64, MAX_LOADS = 64, MAX_READS = 1 << 20 };
#define NO_OFFSET (UINT64_C(1) << 40)

typedef struct {
  const module_row *module;
  uintptr_t address, function_start;
  unw_word_t loads[MAX_LOADS];
  unsigned load_count, read_count;
  signing_program program;
  unw_cursor_t *cursor;
  int stepped;
} question;

static unw_addr_space_t space;

static unw_word_t made_up(unsigned origin) {
  return ((unw_word_t)(origin + 1) << ORIGIN_SHIFT) + NO_OFFSET;
}

static unsigned origin_of(unw_word_t value) {
  return (unsigned)(value >> ORIGIN_SHIFT) - 1;
}

static int64_t offset_of(unw_word_t value) {
  return (int64_t)(value - made_up(origin_of(value)));
}

// The address that a value was loaded from, or 0.
static unw_word_t source_of(const question *q, unw_word_t value) {
  unsigned load = origin_of(value) - FIRST_LOAD;
  return load < q->load_count && offset_of(value) == 0 ? q->loads[load] : 0;
}

static int access_memory(unw_addr_space_t as, unw_word_t address, unw_word_t *value, int write,
                         void *argument) {
  (void)as;
  question *q = argument;
  if (write || ++q->read_count > MAX_READS)
    return -UNW_EINVAL;
  if (address >> ORIGIN_SHIFT) {
    if (q->load_count == MAX_LOADS)
      return -UNW_EINVAL;
    q->loads[q->load_count] = address;
    *value = made_up(FIRST_LOAD + q->load_count++);
    return 0;
  }
  arch_code bytes = contents_at(q->module, address, 0);
  if (!bytes.at)
    return -UNW_EINVAL;
  *value = 0;
  memcpy(value, bytes.at, bytes.after < sizeof *value ? bytes.after : sizeof *value);
#ifdef ARCH_SIGNS_RETURNS
  *value = signing_hide(q->module, &q->program, address, *value);
#endif
  return 0;
}

static int access_register(unw_addr_space_t as, unw_regnum_t number, unw_word_t *value, int write,
                           void *argument) {
  (void)as;
  *value = number < ARCH_REGISTER_COUNT ? made_up(number) : ((question *)argument)->address;
  // The one after the general registers is the program counter.
  return write ? -UNW_EREADONLYREG : number > ARCH_REGISTER_COUNT ? -UNW_EBADREG : 0;
}

// Any error but UNW_ENOINFO, which would make libunwind guess from the frame pointer.
static int find_procedure(unw_addr_space_t as, unw_word_t address, unw_proc_info_t *procedure,
                          int need_unwind_info, void *argument) {
  // Version 1, with the encodings that every linker writes.
  static const unsigned char usual_index[] = {1, 0x1b, 0x03, 0x3b};
  enum { COUNT_AT = 8, ENTRIES_AT = 12, ENTRY_BYTES = 8 };
  question *q = argument;
  const module_row *module = q->module;
  arch_code index = contents_at(module, module->unwind_index, 0);
  if (index.after < ENTRIES_AT || memcmp(index.at, usual_index, sizeof usual_index) != 0 ||
      address < module->start || address >= module->end)
    return -UNW_EINVAL;
  uint32_t count = 0;
  memcpy(&count, index.at + COUNT_AT, sizeof count);
  unw_dyn_info_t table = {
      .start_ip = module->start,
      .end_ip = module->end,
      .format = UNW_INFO_FORMAT_REMOTE_TABLE,
      .u.rti = {.segbase = module->unwind_index,
                .table_len = (unw_word_t)count * ENTRY_BYTES / sizeof(unw_word_t),
                .table_data = module->unwind_index + ENTRIES_AT}};
  if (search_unwind_table(as, address, &table, procedure, need_unwind_info, q) < 0)
    return -UNW_EINVAL;
  if (address == q->address)
    q->function_start = procedure->start_ip;
  if (!need_unwind_info)
    return 0;
  const cfi_program *program = procedure->unwind_info;
  q->program = (signing_program){program->own_start, program->own_end};
  // An error here would leak libunwind's record. It gives up as cleanly at its next read.
  if (!cfi_check(module, program))
    q->read_count = MAX_READS;
  return 0;
}

static void release_procedure(unw_addr_space_t as, unw_proc_info_t *procedure, void *argument) {
  (void)as, (void)procedure, (void)argument;
}

static int no_dynamic_code(unw_addr_space_t as, unw_word_t *list, void *argument) {
  (void)as, (void)argument;
  *list = 0;
  return -UNW_ENOINFO;
}

bool cfi_init(void) {
  static unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                      .put_unwind_info = release_procedure,
                                      .get_dyn_info_list_addr = no_dynamic_code,
                                      .access_mem = access_memory,
                                      .access_reg = access_register};
  if (!space)
    space = unw_create_addr_space(&accessors, 0);
  return space && unw_set_caching_policy(space, UNW_CACHE_NONE) == 0;
}

// The offset below the frame's base at which a value was saved, or 0.
static int32_t saved_at(const question *q, unw_word_t value, unw_word_t base) {
  int64_t offset = (int64_t)(source_of(q, value) - base);
  return offset < 0 && offset > INT32_MIN && offset % 8 == 0 ? (int32_t)offset : 0;
}

// Anything unusual gets no rule: in the epilogue of a realigned frame, for one, the data describes
// a frame pointer that has already been restored.
static rule_kind read_rule(const question *q, unw_word_t pc, unw_word_t base, unw_word_t fp,
                           place_row *place) {
  place->return_offset = saved_at(q, pc, base);
  if (!place->return_offset && (ARCH_LR == (int)ARCH_NO_REGISTER || pc != made_up(ARCH_LR)))
    return RULE_NONE;

  bool realigned = source_of(q, base) != 0;
  unw_word_t from = realigned ? source_of(q, base) : base;
  if (origin_of(from) >= ARCH_REGISTER_COUNT || offset_of(from) != (int32_t)offset_of(from))
    return RULE_NONE;
  place->base_register = (uint8_t)origin_of(from);
  place->base_offset = (int32_t)offset_of(from);
  if (realigned)
    return origin_of(from) == ARCH_FP && source_of(q, fp) == made_up(ARCH_FP) ? RULE_REALIGNED
                                                                              : RULE_NONE;
  place->fp_offset = saved_at(q, fp, base);
  return place->base_offset >= 0 && (place->fp_offset || fp == made_up(ARCH_FP)) ? RULE_PLAIN
                                                                                 : RULE_NONE;
}

static int apply_row(void *argument, void *row, size_t bytes, unw_word_t start, unw_word_t end) {
  (void)bytes;
  question *q = argument;
  if (q->address < start || q->address >= end)
    return 0;
  q->stepped = unw_apply_reg_state(q->cursor, row);
  return -UNW_ESTOPUNWIND;
}

// Where there is a link register, unw_step() answers any failure with a guess that looks like a
// leaf's rule, so the row of unwind data is applied directly.
static int step(question *q, unw_cursor_t *cursor) {
  if (ARCH_LR == (int)ARCH_NO_REGISTER)
    return unw_step(cursor);
  q->cursor = cursor;
  q->stepped = -1;
  unw_reg_states_iterate(cursor, apply_row, q);
  return q->stepped;
}

bool cfi_describe(const module_row *module, uintptr_t address, place_row *place) {
  question q = {.module = module, .address = address};
  unw_cursor_t cursor;
  int stepped = unw_init_remote(&cursor, space, &q) == 0 ? step(&q, &cursor) : -1;
  if (!q.function_start)
    return false;
  place->function_start = (uint32_t)(q.function_start - module->bias);

  unw_word_t pc = 0, sp = 0, fp = 0;
  if (stepped == 0)
    place->kind = RULE_ROOT;
  else if (stepped > 0 && unw_get_reg(&cursor, UNW_REG_IP, &pc) == 0 &&
           unw_get_reg(&cursor, UNW_REG_SP, &sp) == 0 && unw_get_reg(&cursor, ARCH_FP, &fp) == 0)
    place->kind = read_rule(&q, pc, sp, fp, place);
  return true;
}
