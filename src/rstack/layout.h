// Where this R keeps the private state that a sample reads. Found and checked once, on R's main
// thread; constant afterwards. What could not be verified is NULL or false, and is not used.
#ifndef NPROF_RSTACK_LAYOUT_H
#define NPROF_RSTACK_LAYOUT_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The address of an R object. It is read with objects.h, never with R's accessors, which can raise
// errors.
typedef uintptr_t robject;

// The start of R's RCNTXT.
typedef struct rcontext {
  const struct rcontext *next;
  int flags;
  sigjmp_buf jump;
  int protected_count, depth;
  robject arguments, function, caller_environment, call, environment, on_exit;
  uintptr_t cleanup, cleanup_data, allocations;
  int interrupts_suspended, gc_enabled, bytecode_active;
  robject bytecode;
  uintptr_t pc_address;
  uintptr_t rest[10]; // begins with the saved pc from R 4.4 on, and holds the srcref
} rcontext;

enum { RCONTEXT_FUNCTION = 4 };

typedef struct {
  const rcontext *const volatile *innermost; // NULL if the contexts are not as expected
  bool saves_pc; // a context holds its caller's pc, not just its address

  const volatile robject *srcref; // NULL if lines cannot be read
  size_t srcref_index;            // in rcontext.rest
  robject in_bytecode;            // the srcref while byte code runs

  const volatile robject *bytecode; // NULL if the position in byte code cannot be read
  const volatile uintptr_t *pc_address;

  const volatile uintptr_t *protect_stack, *node_stack_top;
  const volatile int *protect_count;
  const void *primitives; // R_FunTab
  uintptr_t collector;    // the garbage collector's code
  uintptr_t evaluator;    // Rf_eval
  uintptr_t r_bias;       // of the module that holds it
  uint64_t r_head_hash;   // as in a module_row, to recognise the same R in another process

  robject nil, global, base, base_namespace, empty, namespaces;
  struct {
    robject srcref, srcfile, filename, lines, wd, class, names, generic, defined, namespace, spec,
        internal, dollar, at, colons2, colons3, brackets2;
  } symbol;
  robject srcrefs_index, expressions_index; // the classes of byte code's two tables
} rlayout;

extern rlayout layout;

// `calls` and `frames` are sys.calls() and sys.frames(). Byte code must be among the callers.
// Installs symbols, so it belongs inside a .Call.
void layout_find(robject calls, robject frames);

#endif
