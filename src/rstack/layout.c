// Finds R's private state and checks each finding against R's public interface. Runs once, on R's
// main thread.
#include "rstack/layout.h"

#include "arch/arch.h"
#include "base/hash.h"
#include "record/segment.h"
#include "rstack/objects.h"
#include "rstack/primitives.h"

#include <Rinternals.h>
#include <Rversion.h>
#include <dlfcn.h>
#include <link.h>

rlayout layout;

static void *exported(const char *name) {
  return dlsym(RTLD_DEFAULT, name);
}

static robject symbol(const char *name) {
  return (robject)Rf_install(name);
}

static void find_constants(void) {
  layout.nil = (robject)R_NilValue;
  layout.global = (robject)R_GlobalEnv;
  layout.base = (robject)R_BaseEnv;
  layout.base_namespace = (robject)R_BaseNamespace;
  layout.empty = (robject)R_EmptyEnv;
  const robject *namespaces = exported("R_NamespaceRegistry");
  layout.namespaces = namespaces ? *namespaces : 0;
  layout.evaluator = (uintptr_t)exported("Rf_eval");
  Dl_info info;
  struct link_map *map = NULL;
  if (dladdr1(exported("Rf_eval"), &info, (void **)&map, RTLD_DL_LINKMAP)) {
    layout.r_bias = map->l_addr;
    layout.r_head_hash = hash_bytes(info.dli_fbase, MODULE_HEAD_BYTES);
  }
  layout.collector = arch_first_callee(exported("R_gc"));

  layout.symbol.srcref = symbol("srcref");
  layout.symbol.srcfile = symbol("srcfile");
  layout.symbol.filename = symbol("filename");
  layout.symbol.lines = symbol("lines");
  layout.symbol.wd = symbol("wd");
  layout.symbol.class = symbol("class");
  layout.symbol.names = symbol("names");
  layout.symbol.generic = symbol("generic");
  layout.symbol.defined = symbol("defined");
  layout.symbol.namespace = symbol(".__NAMESPACE__.");
  layout.symbol.spec = symbol("spec");
  layout.symbol.internal = symbol(".Internal");
  layout.symbol.dollar = symbol("$");
  layout.symbol.at = symbol("@");
  layout.symbol.colons2 = symbol("::");
  layout.symbol.colons3 = symbol(":::");
  layout.symbol.brackets2 = symbol("[[");
  // Equal strings are one object, and a symbol keeps its name for ever.
  layout.srcrefs_index = (robject)PRINTNAME(Rf_install("srcrefsIndex"));
  layout.expressions_index = (robject)PRINTNAME(Rf_install("expressionsIndex"));
}

static bool objects_are_as_expected(SEXP calls) {
  SEXP name = PRINTNAME(R_ClassSymbol);
  robject ours = object_variable(true, layout.namespaces, symbol("nprof"));
  return object_type(true, (robject)calls) == R_PAIR &&
         object_field(true, (robject)calls, R_CAR) == (robject)CAR(calls) &&
         object_field(true, (robject)calls, R_CDR) == (robject)CDR(calls) &&
         object_field(true, layout.symbol.class, R_NAME) == (robject)name &&
         object_length(true, (robject)name, R_CHARS) == (size_t)LENGTH(name) &&
         object_data((robject)name) == (uintptr_t)CHAR(name) &&
         object_namespace_name(true, ours) == (robject)PRINTNAME(Rf_install("nprof"));
}

// The function contexts, from the one that called sys.frames() outwards, must be R's own list.
static bool contexts_are_as_expected(const rcontext *next, SEXP calls, SEXP frames) {
  int left = Rf_length(frames), total = left;
  for (rcontext context; next && left > 0; next = context.next) {
    if (!pages_peek(&context, (uintptr_t)next, sizeof context))
      return false;
    if (!(context.flags & RCONTEXT_FUNCTION))
      continue;
    SEXP head = CAR(CAR(Rf_nthcdr(calls, left - 1)));
    if (context.environment == (robject)CAR(Rf_nthcdr(frames, left - 1)) &&
        (TYPEOF(head) != SYMSXP || object_field(true, context.call, R_CAR) == (robject)head))
      left--;
    else if (left < total)
      return false;
  }
  return total > 0 && left == 0;
}

typedef struct {
  uintptr_t value;
  const volatile uintptr_t *found;
  size_t matches;
} search;

__attribute__((no_sanitize("address"))) static int search_r_data(struct dl_phdr_info *info,
                                                                 size_t size, void *argument) {
  (void)size;
  search *s = argument;
  bool is_r = segment_holding(info, PT_LOAD, layout.evaluator, 1) != NULL;
  for (size_t i = 0; is_r && i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
      continue;
    const uintptr_t *words = (const uintptr_t *)((info->dlpi_addr + segment->p_vaddr) & ~7UL);
    for (size_t word = 0; word < segment->p_memsz / sizeof *words; word++)
      if (words[word] == s->value) {
        s->found = &words[word];
        s->matches++;
      }
  }
  return is_r;
}

// The one global of R's that holds this value, or NULL.
static const volatile uintptr_t *global_holding(uintptr_t value) {
  search s = {value, NULL, 0};
  dl_iterate_phdr(search_r_data, &s);
  return s.matches == 1 ? s.found : NULL;
}

// Runs in a new context, into which R has just copied the globals that we are looking for.
static SEXP examine_new_context(void *srcref) {
  const rcontext *context = *layout.innermost;
  for (size_t i = 0; i < sizeof context->rest / sizeof *context->rest && !layout.srcref; i++)
    if (context->rest[i] == layout.symbol.srcref) {
      layout.srcref = srcref;
      layout.srcref_index = i;
    }

  if (object_type(true, context->bytecode) != R_BYTECODE)
    return R_NilValue;
  robject code = object_field(true, context->bytecode, R_CODE);
  uintptr_t pc_bytes = object_word(true, context->pc_address) - object_data(code);
  if (pc_bytes >= sizeof(int) * object_length(true, code, R_INTEGERS))
    return R_NilValue;
  layout.saves_pc = context->rest[0] == pc_bytes / sizeof(void *);
  layout.pc_address = global_holding(context->pc_address);
  if (layout.pc_address && layout.saves_pc == (R_VERSION >= R_Version(4, 4, 0)))
    layout.bytecode = global_holding(context->bytecode);
  return R_NilValue;
}

static void do_nothing(void *unused) {
  (void)unused;
}

static void find_positions(void) {
  robject *srcref = exported("R_Srcref");
  const robject *in_bytecode = exported("R_InBCInterpreter");
  if (!srcref || !in_bytecode)
    return;
  layout.in_bytecode = *in_bytecode;
  robject saved = *srcref;
  *srcref = layout.symbol.srcref; // any object that no other field holds
  R_ExecWithCleanup(examine_new_context, srcref, do_nothing, NULL);
  *srcref = saved;
}

static void find_value_stacks(SEXP any) {
  const uintptr_t *stack = exported("R_PPStack");
  const int *count = exported("R_PPStackTop");
  PROTECT(any);
  if (stack && count &&
      object_word(true, *stack + sizeof(robject) * (*count - 1)) == (robject)any) {
    layout.protect_stack = stack;
    layout.protect_count = count;
  }
  UNPROTECT(1);
  layout.node_stack_top = exported("R_BCNodeStackTop");
}

void layout_find(robject calls, robject frames) {
  find_constants();
  const rcontext *const *innermost = exported("R_GlobalContext");
  if (!innermost || !objects_are_as_expected((SEXP)calls) ||
      !contexts_are_as_expected(*innermost, (SEXP)calls, (SEXP)frames))
    return;
  layout.innermost = innermost;
  find_positions();
  find_value_stacks((SEXP)calls);
  if (primitives_init(exported("R_FunTab"), symbol))
    layout.primitives = exported("R_FunTab");
}
