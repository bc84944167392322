// From a position in R code to a file and a line. Safe in the handler.
#ifndef NPROF_RSTACK_LINES_H
#define NPROF_RSTACK_LINES_H

#include "record/rows.h"
#include "rstack/layout.h"

// What R is evaluating, as it keeps it.
typedef struct {
  robject srcref;   // or layout.in_bytecode, and then:
  robject bytecode; //
  uintptr_t pc;     // an address in its code, or a small number of instructions
} lines_cursor;

// Positions in the same file as this closure's get no line.
void lines_ignore_file_of(robject closure);
// The constant that one of byte code's tables gives for the cursor, or 0.
robject lines_constant_at(bool peek, const lines_cursor *cursor, robject table_class);
// All zeros if there is no source reference. `cold` says that this is inside cold_run() already.
rposition lines_of_srcref(bool peek, bool cold, robject srcref, rposition *last);
rposition lines_of_cursor(bool peek, const lines_cursor *cursor);

#endif
