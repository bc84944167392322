// Feeds a text file to its parser, and hands the tables to R. Runs on R's main thread.
#include "base/condition_helpers.h"
#include "calls.h"
#include "formats/reader.h"

#include <string.h>

typedef struct {
  reader reader;
  SEXP chunk, next_chunk;
} job;

static SEXP text_column(const intern *set) {
  SEXP column = PROTECT(Rf_allocVector(STRSXP, intern_count(set)));
  for (uint32_t id = 1; id <= intern_count(set); id++)
    SET_STRING_ELT(column, id - 1, Rf_mkChar(intern_key(set, id)));
  UNPROTECT(1);
  return column;
}

static SEXP id_column(const intern *set, size_t offset) {
  SEXP column = Rf_allocVector(INTSXP, intern_count(set));
  int *ids = INTEGER(column);
  for (uint32_t id = 1; id <= intern_count(set); id++)
    memcpy(&ids[id - 1], (const char *)intern_key(set, id) + offset, sizeof *ids);
  return column;
}

static SEXP vec_column(SEXPTYPE type, const vec *rows, size_t row_bytes, size_t offset) {
  SEXP column = Rf_allocVector(type, (R_xlen_t)rows->count);
  size_t bytes = type == REALSXP ? sizeof(double) : sizeof(int);
  char *cells = type == REALSXP ? (char *)REAL(column) : (char *)INTEGER(column);
  for (size_t i = 0; i < rows->count; i++)
    memcpy(cells + i * bytes, (const char *)rows->items + i * row_bytes + offset, bytes);
  return column;
}

#define VEC_COLUMN(type, rows, row, field) vec_column(type, rows, sizeof(row), offsetof(row, field))

static SEXP tables(const reader *r) {
  const char *names[] = {"names",
                         "files",
                         "frame_name",
                         "frame_file",
                         "frame_line",
                         "parent",
                         "frame",
                         "node",
                         "samples",
                         "seconds",
                         "alloc",
                         "timeline_stack",
                         "timeline_seconds",
                         "interval",
                         "has_memory",
                         "was_cut",
                         "plumbing",
                         ""};
  SEXP list = PROTECT(Rf_mkNamed(VECSXP, names));
  int i = 0;
  SET_VECTOR_ELT(list, i++, text_column(&r->names));
  SET_VECTOR_ELT(list, i++, text_column(&r->files));
  SET_VECTOR_ELT(list, i++, id_column(&r->frames, offsetof(reader_frame, name)));
  SET_VECTOR_ELT(list, i++, id_column(&r->frames, offsetof(reader_frame, file)));
  SET_VECTOR_ELT(list, i++, id_column(&r->frames, offsetof(reader_frame, line)));
  SET_VECTOR_ELT(list, i++, id_column(&r->nodes, offsetof(reader_node, parent)));
  SET_VECTOR_ELT(list, i++, id_column(&r->nodes, offsetof(reader_node, frame)));
  SET_VECTOR_ELT(list, i++, id_column(&r->stacks, 0));
  SET_VECTOR_ELT(list, i++, VEC_COLUMN(REALSXP, &r->totals, reader_totals, samples));
  SET_VECTOR_ELT(list, i++, VEC_COLUMN(REALSXP, &r->totals, reader_totals, seconds));
  SET_VECTOR_ELT(list, i++, VEC_COLUMN(REALSXP, &r->totals, reader_totals, alloc_bytes));
  SET_VECTOR_ELT(list, i++, VEC_COLUMN(INTSXP, &r->timeline, reader_timeline_row, stack));
  SET_VECTOR_ELT(list, i++, VEC_COLUMN(REALSXP, &r->timeline, reader_timeline_row, seconds));
  SET_VECTOR_ELT(list, i++, Rf_ScalarReal(r->interval_s));
  SET_VECTOR_ELT(list, i++, Rf_ScalarLogical(r->has_memory));
  SET_VECTOR_ELT(list, i++, Rf_ScalarLogical(r->was_cut));
  SET_VECTOR_ELT(list, i++, Rf_mkString(CONDITION_HELPERS));
  UNPROTECT(1);
  return list;
}

static SEXP parse(void *data) {
  job *j = data;
  const char *problem = NULL;
  SEXP call = PROTECT(Rf_lang1(j->next_chunk));
  // Nothing allocates between reading a chunk and parsing it.
  for (SEXP chunk = j->chunk; Rf_xlength(chunk) > 0; chunk = Rf_eval(call, R_BaseEnv))
    if ((problem = reader_feed(&j->reader, (const char *)RAW(chunk), (size_t)XLENGTH(chunk))))
      break;
  UNPROTECT(1);
  if (!problem && !(problem = reader_finish(&j->reader)))
    return tables(&j->reader);

  SEXP failure = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"problem", "line", ""}));
  SET_VECTOR_ELT(failure, 0, Rf_mkString(problem));
  SET_VECTOR_ELT(failure, 1, Rf_ScalarReal((double)j->reader.line_number));
  UNPROTECT(1);
  return failure;
}

static void free_job(void *data) {
  reader_free(&((job *)data)->reader);
}

// `next_chunk` is an R function that gives the bytes after `chunk`, and none at the file's end.
SEXP call_parse_stacks(SEXP is_rprof, SEXP chunk, SEXP next_chunk) {
  job j = {.reader.format = Rf_asLogical(is_rprof) ? rprof_parse_line : folded_parse_line,
           .chunk = chunk,
           .next_chunk = next_chunk};
  return R_ExecWithCleanup(parse, &j, free_job, &j);
}
