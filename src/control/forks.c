// A child of the parallel package leaves through its routine mc_exit, which runs no exit handler,
// and whose caller may kill it as soon as it has said goodbye. So, in the child alone, R's record
// of that routine is pointed here first. Runs on R's main thread.
#include "control/forks.h"

#include "rstack/frames.h"
#include "rstack/objects.h"

#include <Rinternals.h>
#include <string.h>

typedef SEXP exit_routine(SEXP status);

// The start of R's R_RegisteredNativeSymbol, and of the definition that it points to.
typedef struct {
  const char *name;
  exit_routine *code;
} definition;

typedef struct {
  int interface;
  definition *definition;
} registration;

static robject exit_symbol;
static definition *watched;
static exit_routine *real_exit;
static void (*before_exit)(void);

void forks_init(void) {
  exit_symbol = (robject)Rf_install("C_mc_exit");
}

static SEXP exit_worker(SEXP status) {
  before_exit();
  return real_exit(status);
}

// The routine, if the function that forked stands beside it in a namespace. It must not allocate:
// the caller of fork() holds an unprotected result.
static definition *find_exit(void) {
  static const char wanted[] = "mc_exit";
  const rcontext *context = frames_innermost();
  if (!context || object_type(false, context->function) != R_CLOSURE)
    return NULL;
  robject scope = object_field(false, context->function, R_SCOPE);
  robject symbol_info = object_variable(false, scope, exit_symbol);
  robject pointer = object_element(false, symbol_info, R_LIST, 1);
  registration registered;
  definition found;
  char name[sizeof wanted];
  bool matches = object_type(false, pointer) == EXTPTRSXP &&
                 pages_peek(&registered, object_field(false, pointer, R_CAR), sizeof registered) &&
                 pages_peek(&found, (uintptr_t)registered.definition, sizeof found) &&
                 pages_peek(name, (uintptr_t)found.name, sizeof name) &&
                 memcmp(name, wanted, sizeof wanted) == 0;
  return matches ? registered.definition : NULL;
}

bool forks_watch_exit(void (*at_exit)(void)) {
  forks_unwatch_exit();
  watched = find_exit();
  if (!watched)
    return false;
  before_exit = at_exit;
  real_exit = watched->code;
  watched->code = exit_worker;
  return true;
}

void forks_unwatch_exit(void) {
  if (watched)
    watched->code = real_exit;
  watched = NULL;
}
