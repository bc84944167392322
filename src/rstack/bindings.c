// Searches environments for the closures that were sampled. On R's main thread.
#include "rstack/bindings.h"

#include "rstack/objects.h"

// An environment larger than this holds data, and searching it would delay the answer.
enum { MAX_BUCKETS = 1 << 16, MAX_SCOPES = 64 };

typedef struct {
  robject closure;
  bindings_name name;
  uint32_t next; // with the same body, from 1
  bool in_namespace;
} binding;

static const char *chars_of(robject string) {
  if (object_type(false, string) == R_SYMBOL)
    string = object_field(false, string, R_NAME);
  return object_type(false, string) == R_CHARS ? (const char *)object_data(string) : "";
}

static void add_closure(bindings *b, robject closure, const char *class, robject name) {
  if (object_type(false, closure) != R_CLOSURE)
    return;
  robject body = object_source(false, closure);
  uint32_t id = intern_add(&b->bodies, &body, sizeof body);
  if (!id || (id > b->first.count && !vec_grow(&b->first, sizeof id, id - b->first.count)))
    return;
  uint32_t *first = &VEC_AT(b->first, uint32_t, id - 1);
  binding added = {closure, {class, chars_of(name)}, *first, b->in_namespace};
  if (vec_append(&b->found, &added, sizeof added, 1))
    *first = (uint32_t)b->found.count;
}

typedef void visitor(bindings *b, robject name, robject value, void *argument);

static void visit_cells(bindings *b, robject cell, visitor *visit, void *argument) {
  for (; object_type(false, cell) == R_PAIR; cell = object_field(false, cell, R_CDR))
    visit(b, object_field(false, cell, R_TAG), object_cell_value(false, cell), argument);
}

static void visit_environment(bindings *b, robject environment, visitor *visit, void *argument) {
  robject buckets = object_field(false, environment, R_BUCKETS);
  visit_cells(b, object_field(false, environment, R_FRAME), visit, argument);
  for (size_t i = 0; i < object_length(false, buckets, R_LIST) && i < MAX_BUCKETS; i++)
    visit_cells(b, object_element(false, buckets, R_LIST, i), visit, argument);
}

static void note_class_name(bindings *b, robject name, robject value, void *class) {
  (void)b;
  robject string = object_element(false, value, R_STRINGS, 0);
  if (string && strcmp(chars_of(name), "classname") == 0)
    *(const char **)class = chars_of(string);
}

// An R6 object's methods are copies of its generator's, with the same bodies.
static void add_methods(bindings *b, robject name, robject methods, void *class) {
  const char *field = chars_of(name);
  if (strcmp(field, "public_methods") != 0 && strcmp(field, "private_methods") != 0 &&
      strcmp(field, "active") != 0)
    return;
  robject names = object_attribute(false, methods, layout.symbol.names);
  for (size_t i = 0; i < object_length(false, methods, R_LIST); i++)
    if (strcmp(chars_of(object_element(false, names, R_STRINGS, i)), "clone") != 0)
      add_closure(b, object_element(false, methods, R_LIST, i), class,
                  object_element(false, names, R_STRINGS, i));
}

static void add_variable(bindings *b, robject name, robject value, void *parameters) {
  if (parameters && object_find_cell(false, (robject)parameters, name))
    return;
  add_closure(b, value, NULL, name);
  if (object_type(false, value) != R_ENVIRONMENT)
    return;
  robject class = object_attribute(false, value, layout.symbol.class);
  if (strcmp(chars_of(object_element(false, class, R_STRINGS, 0)), "R6ClassGenerator") == 0) {
    const char *class_name = chars_of(name);
    visit_environment(b, value, note_class_name, (void *)&class_name);
    visit_environment(b, value, add_methods, (void *)class_name);
  }
}

static void add_environment(bindings *b, robject environment, robject parameters) {
  uint32_t seen = intern_count(&b->visited);
  if (intern_add(&b->visited, &environment, sizeof environment) <= seen)
    return;
  if (environment != layout.base_namespace) {
    visit_environment(b, environment, add_variable, (void *)parameters);
    return;
  }
  for (size_t i = 0; i < object_length(false, b->base_names, R_LIST); i++) {
    robject name = object_element(false, b->base_names, R_LIST, i);
    add_closure(b, object_variable(false, environment, name), NULL, name);
  }
}

void bindings_init(bindings *b, robject base_names) {
  *b = (bindings){.base_names = base_names};
  if (!layout.innermost)
    return;
  add_environment(b, layout.global, 0);
  for (const rcontext *context = *layout.innermost; context; context = context->next) {
    if (!(context->flags & RCONTEXT_FUNCTION))
      continue;
    robject parameters = object_type(false, context->function) == R_CLOSURE
                             ? object_field(false, context->function, R_FORMALS)
                             : 0;
    robject scope = context->environment;
    for (int i = 0; i < MAX_SCOPES && scope != layout.global && scope != layout.empty &&
                    scope != layout.base && scope != layout.base_namespace &&
                    !object_namespace_name(false, scope);
         i++, scope = object_field(false, scope, R_PARENT))
      add_environment(b, scope, i ? 0 : parameters);
  }
}

static void add_if_package(bindings *b, robject name, robject namespace, void *package) {
  if (strcmp(chars_of(name), package) == 0 && object_type(false, namespace) == R_ENVIRONMENT)
    add_environment(b, namespace, 0);
}

// The recorded addresses may since have been reused, so the code's shape must agree too.
static bool is_same(const binding *candidate, const rfunction_row *function) {
  robject closure = candidate->closure;
  return (candidate->name.class ||
          object_field(false, closure, R_SCOPE) == function->environment) &&
         object_shape(false, closure) == function->shape;
}

static bool is_top_level_of(robject scope, const char *package) {
  if (scope == layout.base_namespace)
    return strcmp(package, "base") == 0;
  return *package ? strcmp(chars_of(object_namespace_name(false, scope)), package) == 0
                  : scope == layout.global;
}

// A process that was started afresh has other addresses. Only the shape of a function that was
// sent to it can be compared.
static bindings_name find_by_shape(const bindings *b, const rfunction_row *function,
                                   const char *package) {
  bindings_name found = {0};
  for (size_t i = 0; i < b->found.count; i++) {
    const binding *candidate = &VEC_AT(b->found, binding, i);
    if (!is_top_level_of(object_field(false, candidate->closure, R_SCOPE), package) ||
        object_shape(false, candidate->closure) != function->shape)
      continue;
    if (found.name)
      return (bindings_name){0};
    found = candidate->name;
  }
  return found;
}

bindings_name bindings_find(bindings *b, const recording *r, const rfunction_row *function) {
  b->in_namespace = true;
  if (function->package && layout.innermost)
    visit_environment(b, layout.namespaces, add_if_package,
                      (void *)recording_text(r, function->package));
  const char *called = recording_text(r, function->called);
  uint32_t id = intern_find(&b->bodies, &function->key.body, sizeof function->key.body);
  bindings_name best = {0};
  for (uint32_t i = id && id <= b->first.count ? VEC_AT(b->first, uint32_t, id - 1) : 0; i;) {
    const binding *candidate = &VEC_AT(b->found, binding, i - 1);
    i = candidate->next;
    // A package's function goes by the name that it has there, not by the user's alias.
    if ((function->is_namespace_member && !candidate->in_namespace) ||
        !is_same(candidate, function))
      continue;
    if (candidate->name.class || strcmp(candidate->name.name, called) == 0)
      return candidate->name;
    if (!best.name || best.name[0] == '.')
      best = candidate->name;
  }
  bool unnamed = !*called || function->called_as_argument;
  return !best.name && r->foreign && unnamed
             ? find_by_shape(b, function, recording_text(r, function->package))
             : best;
}

void bindings_free(bindings *b) {
  vec_free(&b->found);
  vec_free(&b->first);
  intern_free(&b->bodies);
  intern_free(&b->visited);
}
