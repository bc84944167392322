// Tells which of R's primitives is running. Safe in the handler, but for primitives_init().
#include "rstack/primitives.h"

#include "record/cold.h"
#include "record/recording.h"
#include "rstack/objects.h"

// R's FUNTAB.
typedef struct {
  const char *name;
  uintptr_t code;
  int variant, evaluation, arity, deparsing[3];
} entry;

enum { MAX_ENTRIES = 2048, SLOTS = 2 * MAX_ENTRIES, NONE = -1 };

// Maps an address to an entry's position.
typedef struct {
  uintptr_t keys[SLOTS];
  int16_t positions[SLOTS];
} address_map;

static const entry *entries;
static address_map by_code, by_object;
static bool shared[MAX_ENTRIES], is_operator[MAX_ENTRIES];
static text_id names[MAX_ENTRIES];
// `[` and `[[` end in the code of .subset() and .subset2(), which byte code calls directly.
static uintptr_t default_code[MAX_ENTRIES];

static size_t slot_of(const address_map *map, uintptr_t key) {
  size_t i = hash_word(0, key) % SLOTS;
  while (map->keys[i] && map->keys[i] != key)
    i = (i + 1) % SLOTS;
  return i;
}

static int look_up(const address_map *map, uintptr_t key) {
  size_t i = slot_of(map, key);
  return map->keys[i] ? map->positions[i] : NONE;
}

static void put(address_map *map, uintptr_t key, int position) {
  size_t i = slot_of(map, key);
  map->keys[i] = key;
  map->positions[i] = (int16_t)position;
}

static int position_of(bool peek, robject x) {
  unsigned type = object_type(peek, x);
  return type == R_BUILTIN || type == R_SPECIAL ? (int)object_field(peek, x, 0) : NONE;
}

static void share_default(robject generic, robject plain) {
  int from = look_up(&by_object, object_field(false, generic, R_VALUE));
  int to = look_up(&by_object, object_field(false, plain, R_VALUE));
  if (from != NONE && to != NONE) {
    default_code[from] = entries[to].code;
    shared[to] = true;
  }
}

static bool runs(int position, uintptr_t code) {
  return position != NONE && (entries[position].code == code || default_code[position] == code);
}

bool primitives_init(const void *table, robject (*install)(const char *)) {
  static const char *const operators[] = {"+", "-", "*",  "/",  "^",   "==",   "!=",
                                          "<", ">", "<=", ">=", "&",   "|",    "!",
                                          ":", "[", "$",  "[[", "[<-", "[[<-", "$<-"};
  const entry *all = table;
  int sum = position_of(true, object_field(true, install("sum"), R_VALUE));
  char name[sizeof "sum"];
  if (!all || sum == NONE ||
      !pages_peek_string(name, object_word(true, (uintptr_t)&all[sum].name), sizeof name) ||
      strcmp(name, "sum") != 0)
    return false;

  entries = all;
  for (int i = 0; i < MAX_ENTRIES && all[i].name; i++) {
    int first = look_up(&by_code, all[i].code);
    if (first == NONE)
      put(&by_code, all[i].code, i);
    else if (first != i)
      shared[first] = true;
    for (size_t field = R_VALUE; field <= R_INTERNAL; field++) {
      robject primitive = object_field(false, install(all[i].name), field);
      if (position_of(false, primitive) == i)
        put(&by_object, primitive, i);
    }
    for (size_t j = 0; j < sizeof operators / sizeof *operators; j++)
      is_operator[i] |= strcmp(all[i].name, operators[j]) == 0;
  }
  share_default(install("["), install(".subset"));
  share_default(install("[["), install(".subset2"));
  return true;
}

void primitives_start(void) {
  memset(names, 0, sizeof names);
}

primitives_code primitives_at(uintptr_t code) {
  int first = look_up(&by_code, code);
  return first == NONE ? (primitives_code){0}
                       : (primitives_code){entries[first].name, shared[first]};
}

static void add_name(void *position) {
  names[*(int *)position] = recording_add_string(entries[*(int *)position].name);
}

static text_id name_of(int position) {
  if (!names[position])
    cold_run(add_name, &position);
  return names[position];
}

// The primitive that byte code's current expression names.
static int named_at(const lines_cursor *at) {
  robject call = lines_constant_at(false, at, layout.expressions_index);
  if (object_type(false, call) != R_CALL)
    return NONE;
  robject head = object_field(false, call, R_CAR);
  size_t field = R_VALUE;
  if (head == layout.symbol.internal) {
    call = object_field(false, object_field(false, call, R_CDR), R_CAR);
    head = object_type(false, call) == R_CALL ? object_field(false, call, R_CAR) : 0;
    field = R_INTERNAL;
  }
  return object_type(false, head) == R_SYMBOL
             ? look_up(&by_object, object_field(false, head, field))
             : NONE;
}

// R keeps the primitive that it is calling near the top of one of its stacks. The words there are
// compared, never followed: they may be numbers.
static text_id find_below(uintptr_t top, size_t words, uintptr_t code) {
  for (size_t i = 1; i <= words; i++) {
    int position = look_up(&by_object, *((const uintptr_t *)top - i));
    if (runs(position, code))
      return name_of(position);
  }
  return 0;
}

text_id primitives_running(uintptr_t code, const lines_cursor *at) {
  enum { CALL_FRAME_WORDS = 6, MAX_PROTECTED = 32 };
  if (at) {
    int position = named_at(at);
    if (runs(position, code))
      return name_of(position);
    return layout.node_stack_top ? find_below(*layout.node_stack_top, CALL_FRAME_WORDS, code) : 0;
  }
  if (!layout.protect_stack)
    return 0;
  size_t count = *layout.protect_count;
  return find_below(*layout.protect_stack + count * sizeof(robject),
                    count < MAX_PROTECTED ? count : MAX_PROTECTED, code);
}

text_id primitives_operator(const lines_cursor *at) {
  int position = named_at(at);
  return position != NONE && is_operator[position] ? name_of(position) : 0;
}
