// Copies out what is needed to name an R function, the first time it is seen: by the stop, the
// closure and its surroundings may be gone. Safe in the handler.
#include "rstack/sites.h"

#include "record/cold.h"
#include "record/recording.h"
#include "rstack/objects.h"

enum { MAX_SCOPES = 64, MAX_BINDINGS = 1024, MAX_CALLERS = 256, MAX_PARAMETERS = 3, MAX_PATH = 4 };

typedef struct {
  bool peek;
  const rframe *frame;
  rfunction_row function;
  uint32_t id;
} request;

static robject argument_of(bool peek, robject call, int position) {
  while (position-- > 0)
    call = object_field(peek, call, R_CDR);
  return object_field(peek, call, R_CAR);
}

// The symbol or string that the head of a call ends in: `b` of `a$b`, `a::b` or `a[["b"]]`.
static robject last_name(bool peek, robject head) {
  if (object_type(peek, head) == R_SYMBOL)
    return head;
  if (object_type(peek, head) != R_CALL)
    return 0;
  robject joiner = argument_of(peek, head, 0), name = argument_of(peek, head, 2);
  if (joiner != layout.symbol.brackets2 && joiner != layout.symbol.dollar &&
      joiner != layout.symbol.at && joiner != layout.symbol.colons2 &&
      joiner != layout.symbol.colons3)
    return 0;
  if (object_type(peek, name) == R_SYMBOL)
    return joiner == layout.symbol.brackets2 ? 0 : name;
  return object_element(peek, name, R_STRINGS, 0);
}

static text_id called_name(bool peek, robject head) {
  robject parts[MAX_PATH];
  size_t count = 0;
  while (count < MAX_PATH && (parts[count] = last_name(peek, head))) {
    robject joiner = parts[count++] == head ? 0 : argument_of(peek, head, 0);
    if (!joiner || joiner == layout.symbol.colons2 || joiner == layout.symbol.colons3)
      break;
    head = argument_of(peek, head, 1);
  }
  text_id begun = recording_text_begin();
  while (count-- > 0) {
    object_add_text(peek, parts[count]);
    recording_text_add("$", count > 0);
  }
  return recording_text_end(begun);
}

// Appends the first few elements of a pairlist's tags, or of a character vector.
static void add_separated(bool peek, robject x, const char *separator) {
  bool is_vector = object_type(peek, x) == R_STRINGS;
  for (size_t i = 0; is_vector ? i < object_length(peek, x, R_STRINGS) && i < MAX_SCOPES
                               : object_type(peek, x) == R_PAIR && i < MAX_PARAMETERS;
       i++) {
    recording_text_add(separator, i ? strlen(separator) : 0);
    object_add_text(peek, is_vector ? object_element(peek, x, R_STRINGS, i)
                                    : object_field(peek, x, R_TAG));
    x = is_vector ? x : object_field(peek, x, R_CDR);
  }
}

static text_id method_name(bool peek, robject method, robject signature) {
  text_id begun = recording_text_begin();
  add_separated(peek, object_attribute(peek, method, layout.symbol.generic), "");
  recording_text_add(",", 1);
  add_separated(peek, signature, ",");
  recording_text_add("-method", strlen("-method"));
  return recording_text_end(begun);
}

// The call, at or outside the frame, whose environment this is. Its function is 0 if there is none.
static rcontext call_owning(const request *r, robject environment) {
  rcontext context = {.next = r->frame->context};
  for (int i = 0; i < MAX_CALLERS && pages_peek(&context, (uintptr_t)context.next, sizeof context);
       i++)
    if (context.flags & RCONTEXT_FUNCTION && context.environment == environment &&
        object_type(r->peek, context.function) == R_CLOSURE)
      return context;
  return (rcontext){0};
}

static bool is_parameter(const request *r, robject environment, robject symbol) {
  robject owner = call_owning(r, environment).function;
  return object_find_cell(r->peek, object_field(r->peek, owner, R_FORMALS), symbol) != 0;
}

static bool is_top_level(bool peek, robject environment) {
  return environment == layout.global || environment == layout.base_namespace ||
         environment == layout.base || environment == layout.empty ||
         object_binding(peek, environment, layout.symbol.namespace);
}

// Whether the name in the call is some function's parameter, and so not this function's own.
static bool is_called_as_argument(const request *r, robject name) {
  uintptr_t context = (uintptr_t)r->frame->context;
  robject scope = object_word(r->peek, context + offsetof(rcontext, caller_environment));
  for (int i = 0; i < MAX_SCOPES && scope && !is_top_level(r->peek, scope); i++) {
    robject cell = object_binding(r->peek, scope, name);
    if (cell)
      return is_parameter(r, scope, name) ||
             object_field(r->peek, cell, R_CAR) != r->frame->function;
    scope = object_field(r->peek, scope, R_PARENT);
  }
  return false;
}

// The variable that holds the closure in the function that made it.
static robject local_name(const request *r, robject scope) {
  robject cell = object_field(r->peek, scope, R_FRAME);
  for (int i = 0; i < MAX_BINDINGS && cell && cell != layout.nil; i++) {
    robject name = object_field(r->peek, cell, R_TAG);
    if (object_field(r->peek, cell, R_CAR) == r->frame->function && !is_parameter(r, scope, name))
      return name;
    cell = object_field(r->peek, cell, R_CDR);
  }
  return 0;
}

static void find_package(request *r, robject scope) {
  rfunction_row *f = &r->function;
  for (int i = 0; i < MAX_SCOPES && scope && !is_top_level(r->peek, scope); i++)
    scope = object_field(r->peek, scope, R_PARENT);
  f->package = scope == layout.base_namespace || scope == layout.base
                   ? recording_add_string("base")
                   : object_text(r->peek, object_namespace_name(r->peek, scope));
  f->is_namespace_member = f->package && scope == f->environment;
}

static void describe_closure(request *r, robject head) {
  bool peek = r->peek;
  rfunction_row *f = &r->function;
  robject closure = r->frame->function;
  f->environment = object_field(peek, closure, R_SCOPE);
  f->shape = object_shape(peek, closure);
  f->first = lines_of_srcref(peek, true, f->key.srcref, &f->last);
  find_package(r, f->environment);
  f->called_as_argument = object_type(peek, head) == R_SYMBOL && is_called_as_argument(r, head);
  f->bound = f->key.signature ? method_name(peek, closure, f->key.signature)
                              : object_text(peek, local_name(r, f->environment));
  if (f->bound || (f->called && !f->called_as_argument))
    return;
  text_id begun = recording_text_begin();
  add_separated(peek, f->key.formals, ", ");
  f->parameters = recording_text_end(begun);
  f->definer = called_name(peek, argument_of(peek, call_owning(r, f->environment).call, 0));
}

static void add_function(void *argument) {
  request *r = argument;
  robject head = argument_of(r->peek, r->frame->call, 0);
  r->function.called = called_name(r->peek, head);
  if (r->function.is_eval)
    r->function.package = recording_add_string("base");
  else
    describe_closure(r, head);
  r->id = table_intern(&recorded.rfunctions, &r->function);
}

static uint32_t find_function(bool peek, const rframe *frame) {
  robject function = frame->function, head = argument_of(peek, frame->call, 0);
  request r = {.peek = peek, .frame = frame};
  r.function.key.called_name = last_name(peek, head);
  r.function.is_eval = object_type(peek, function) != R_CLOSURE;
  if (!r.function.is_eval) {
    r.function.key.body = object_source(peek, function);
    r.function.key.formals = object_field(peek, function, R_FORMALS);
    r.function.key.srcref = object_attribute(peek, function, layout.symbol.srcref);
    if (object_attribute(peek, function, layout.symbol.generic))
      r.function.key.signature = object_attribute(peek, function, layout.symbol.defined);
  }
  r.id = TABLE_FIND(recorded.rfunctions, rfunction_row, &r.function);
  if (!r.id)
    cold_run(add_function, &r);
  return r.id;
}

typedef struct {
  rsite_row site;
  uint32_t id;
} site_request;

static void add_site(void *argument) {
  site_request *r = argument;
  r->id = table_intern(&recorded.rsites, &r->site);
}

uint32_t sites_get(bool peek, const rframe *frame) {
  site_request r = {.site.key.at = lines_of_cursor(peek, &frame->at)};
  if (frame->function) {
    r.site.key.rfunction = find_function(peek, frame);
    if (!r.site.key.rfunction)
      return 0;
  }
  r.id = TABLE_FIND(recorded.rsites, rsite_row, &r.site);
  if (!r.id)
    cold_run(add_site, &r);
  return r.id;
}
