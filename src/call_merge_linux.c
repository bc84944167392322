// The .Call entry that turns a recording into R's tables. Runs on R's main thread.
#include "calls.h"

#include "control/sampler.h"
#include "merge/merge.h"
#include "record/clock.h"
#include "rstack/routines.h"

#include <stddef.h>

typedef enum { TEXT, NUMBER, NUMBER_OR_NA, FLAG, REAL_NUMBER } column_type;

typedef struct {
  const char *name;
  column_type type;
  size_t offset;
} column;

#define COLUMN(name, type, row, field)                                                             \
  { name, type, offsetof(merged_##row, field) }

static const column function_columns[] = {
    COLUMN("name", TEXT, function, key.name),     COLUMN("symbol", TEXT, function, symbol),
    COLUMN("kind", TEXT, function, key.kind),     COLUMN("library", TEXT, function, key.library),
    COLUMN("package", TEXT, function, package),   COLUMN("file", TEXT, function, key.file),
    COLUMN("line", NUMBER_OR_NA, function, line), {0}};
static const column frame_columns[] = {COLUMN("fn", NUMBER, frame, key.function),
                                       COLUMN("symbol", TEXT, frame, key.symbol),
                                       COLUMN("file", TEXT, frame, key.file),
                                       COLUMN("line", NUMBER_OR_NA, frame, key.line),
                                       COLUMN("inlined", FLAG, frame, key.inlined),
                                       COLUMN("plumbing", FLAG, frame, key.plumbing),
                                       {0}};
static const column node_columns[] = {
    COLUMN("parent", NUMBER, node, key.parent), COLUMN("frame", NUMBER, node, key.frame), {0}};
static const column thread_columns[] = {COLUMN("pid", NUMBER, thread, key.pid),
                                        COLUMN("thread", NUMBER_OR_NA, thread, key.tid),
                                        COLUMN("name", TEXT, thread, key.name),
                                        {0}};
static const column stack_columns[] = {
    COLUMN("node", NUMBER, stack, key.node),        COLUMN("thread", NUMBER, stack, key.thread),
    COLUMN("samples", REAL_NUMBER, stack, samples), COLUMN("cpu", REAL_NUMBER, stack, cpu),
    COLUMN("wait", REAL_NUMBER, stack, wait),       COLUMN("alloc", REAL_NUMBER, stack, alloc),
    COLUMN("peak", REAL_NUMBER, stack, peak),       {0}};
static const column moment_columns[] = {COLUMN("stack", NUMBER, moment, stack),
                                        COLUMN("time", REAL_NUMBER, moment, time),
                                        COLUMN("duration", REAL_NUMBER, moment, duration),
                                        {0}};
static const column source_columns[] = {
    COLUMN("file", TEXT, source, key.file), COLUMN("text", TEXT, source, text), {0}};
static const column library_columns[] = {
    COLUMN("library", TEXT, library, key.library), COLUMN("path", TEXT, library, key.path),
    COLUMN("names", FLAG, library, names),         COLUMN("lines", FLAG, library, lines),
    COLUMN("optimised", FLAG, library, optimised), {0}};
static const column region_columns[] = {
    COLUMN("name", TEXT, region, name), COLUMN("entries", REAL_NUMBER, region, entries), {0}};

// Pairlists, since they grow. R turns them into lists.
static SEXP append(SEXP last, const char *name, SEXP value) {
  SETCDR(last, Rf_cons(value, R_NilValue));
  SET_TAG(CDR(last), Rf_install(name));
  return CDR(last);
}

static void fill_column(SEXP to, const column *c, const vec *rows, size_t row_bytes, SEXP strings) {
  for (R_xlen_t i = 0; i < (R_xlen_t)rows->count; i++) {
    const void *field = (const char *)rows->items + i * row_bytes + c->offset;
    int number = c->type == REAL_NUMBER ? 0 : *(const int *)field;
    if (c->type == REAL_NUMBER)
      REAL(to)[i] = *(const double *)field;
    else if (c->type == TEXT)
      SET_STRING_ELT(to, i, number ? STRING_ELT(strings, number - 1) : NA_STRING);
    else
      INTEGER(to)[i] = c->type == NUMBER_OR_NA && number <= 0 ? NA_INTEGER : number;
  }
}

static SEXP make_table(const column *c, const vec *rows, size_t row_bytes, SEXP strings) {
  static const SEXPTYPE types[] = {STRSXP, INTSXP, INTSXP, LGLSXP, REALSXP};
  SEXP head = PROTECT(Rf_list1(R_NilValue));
  for (SEXP last = head; c->name; c++) {
    last = append(last, c->name, Rf_allocVector(types[c->type], (R_xlen_t)rows->count));
    fill_column(CAR(last), c, rows, row_bytes, strings);
  }
  UNPROTECT(1);
  return CDR(head);
}

static SEXP describe_run(const recording *r) {
  static const char *const losses[LOSS_COUNT] = {
      "dropped", "skipped",     "deep",        "unarmed",      "no_proc",     "signal",
      "regions", "small_stack", "heap_blocks", "heap_stalled", "heap_refused"};
  const run_row *run = r->run;
  SEXP head = PROTECT(Rf_list1(R_NilValue));
  SEXP last = append(head, "pid", Rf_ScalarInteger(run->pid));
  last = append(last, "started", Rf_ScalarReal((double)run->started_epoch_ns / CLOCK_S));
  last = append(last, "elapsed", Rf_ScalarReal((double)run->elapsed_ns / CLOCK_S));
  last = append(last, "interval", Rf_ScalarReal((double)run->interval_ns / CLOCK_S));
  last = append(last, "stopped", Rf_ScalarLogical(run->stopped));
  last =
      append(last, "fine",
             Rf_ScalarLogical(TABLE_CHECKED_ROW(r->threads, thread_row, run->main_thread)->fine));
  last = append(last, "losses", R_NilValue);
  SEXP list = last;
  for (size_t i = 0; i < LOSS_COUNT; i++)
    if (run->losses[i])
      last = append(last, losses[i], Rf_ScalarReal((double)run->losses[i]));
#define X(name, type, key_bytes, limit)                                                            \
  if (r->name.header->overflowed)                                                                  \
    last = append(last, "full", Rf_mkString(#name));
  RECORDING_TABLES(X)
#undef X
  SETCAR(list, CDR(list));
  SETCDR(list, R_NilValue);
  UNPROTECT(1);
  return CDR(head);
}

typedef struct {
  merged result;
  const recording *from;
  SEXP base_names;
  bool debuginfod;
} job;

static SEXP run_job(void *argument) {
  job *j = argument;
  const merged *m = &j->result;
  SEXP call = PROTECT(Rf_lang1(Rf_install("getLoadedDLLs")));
  routines_use((robject)PROTECT(Rf_eval(call, R_BaseEnv)));
  bool is_merged = merge_recording(&j->result, j->from, (robject)j->base_names, j->debuginfod);
  UNPROTECT(2);
  if (!is_merged)
    return R_NilValue;
  SEXP head = PROTECT(Rf_list1(R_NilValue));
  SEXP last = append(head, "strings", Rf_allocVector(STRSXP, intern_count(&m->strings)));
  SEXP strings = CAR(last);
  for (uint32_t id = 1; id <= intern_count(&m->strings); id++)
    SET_STRING_ELT(strings, id - 1, Rf_mkCharCE(merged_text(m, id), CE_UTF8));
  last = append(last, "run", describe_run(j->from));
#define ADD(name, row, rows)                                                                       \
  last = append(last, name, make_table(row##_columns, &(rows), sizeof(merged_##row), strings))
  ADD("functions", function, m->functions.rows);
  ADD("frames", frame, m->frames.rows);
  ADD("nodes", node, m->nodes.rows);
  ADD("threads", thread, m->threads.rows);
  ADD("stacks", stack, m->stacks.rows);
  ADD("timeline", moment, m->timeline);
  ADD("sources", source, m->sources.rows);
  ADD("libraries", library, m->libraries.rows);
  ADD("regions", region, m->regions);
  UNPROTECT(1);
  return CDDR(head);
}

static recording loaded;

static void end_job(void *argument) {
  job *j = argument;
  merged_free(&j->result);
  if (j->from == &loaded)
    recording_destroy(&loaded);
  else
    sampler_discard();
}

static SEXP list_base_symbols(void) {
  SEXP names = PROTECT(R_lsInternal3(R_BaseEnv, TRUE, FALSE));
  SEXP symbols = PROTECT(Rf_allocVector(VECSXP, XLENGTH(names)));
  for (R_xlen_t i = 0; i < XLENGTH(names); i++)
    SET_VECTOR_ELT(symbols, i, Rf_installTrChar(STRING_ELT(names, i)));
  UNPROTECT(2);
  return symbols;
}

// Merges what another process has recorded in `directory`, or with NULL what this one just has.
// NULL if there is no such recording, or memory ran out.
SEXP call_merge(SEXP directory, SEXP debuginfod) {
  static SEXP base_names;
  if (!base_names) {
    SEXP listed = PROTECT(list_base_symbols());
    R_PreserveObject(listed);
    UNPROTECT(1);
    base_names = listed;
  }
  job j = {.from = Rf_isNull(directory) ? &recorded : &loaded,
           .base_names = base_names,
           .debuginfod = Rf_asLogical(debuginfod) == TRUE};
  if (Rf_isNull(directory) ? recorded.run && !sampler_is_running()
                           : recording_load(&loaded, Rf_translateChar(Rf_asChar(directory))))
    return R_ExecWithCleanup(run_job, &j, end_job, &j);
  end_job(&j);
  return R_NilValue;
}
