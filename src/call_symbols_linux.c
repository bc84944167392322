// Resolves addresses in any ELF file, so that names can be checked without sampling. Runs on R's
// main thread.
#include "base/mapping.h"
#include "calls.h"
#include "symbols/symbols.h"

static symbols *open_path(symbols_file *file, bool debuginfod) {
  struct stat status = {0};
  file->image = mapping_open(file->path, PROT_READ | PROT_WRITE, &status);
  file->bytes = status.st_size;
  return file->image ? symbols_open(file, debuginfod) : NULL;
}

static uint64_t as_address(double value) {
  return value >= 0 && value < 0x1p63 ? (uint64_t)value : 0;
}

static SEXP as_text(const char *text) {
  return text ? Rf_mkChar(text) : NA_STRING;
}

static SEXP describe_frames(const symbols_frame *frames, size_t count) {
  const char *columns[] = {"name",       "symbol", "defined_in", "file",
                           "defined_at", "line",   "inlined",    ""};
  const SEXPTYPE types[] = {STRSXP, STRSXP, STRSXP, STRSXP, INTSXP, INTSXP, LGLSXP};
  SEXP table = PROTECT(Rf_mkNamed(VECSXP, columns));
  for (R_xlen_t column = 0; column < XLENGTH(table); column++)
    SET_VECTOR_ELT(table, column, Rf_allocVector(types[column], (R_xlen_t)count));
  for (R_xlen_t i = 0; i < (R_xlen_t)count; i++) {
    SET_STRING_ELT(VECTOR_ELT(table, 0), i, as_text(frames[i].name));
    SET_STRING_ELT(VECTOR_ELT(table, 1), i, as_text(frames[i].symbol));
    SET_STRING_ELT(VECTOR_ELT(table, 2), i, as_text(frames[i].defined_in));
    SET_STRING_ELT(VECTOR_ELT(table, 3), i, as_text(frames[i].file));
    INTEGER(VECTOR_ELT(table, 4))[i] = frames[i].defined_at;
    INTEGER(VECTOR_ELT(table, 5))[i] = frames[i].line;
    LOGICAL(VECTOR_ELT(table, 6))[i] = frames[i].inlined;
  }
  UNPROTECT(1);
  return table;
}

// NULL if the file cannot be opened. An `identity` of 0 closes every cached file afterwards.
SEXP call_resolve_addresses(SEXP path, SEXP addresses, SEXP starts, SEXP identity, SEXP bias,
                            SEXP debuginfod) {
  if (!Rf_isString(path) || XLENGTH(path) != 1 || !Rf_isReal(addresses) || !Rf_isReal(starts) ||
      XLENGTH(starts) != XLENGTH(addresses))
    Rf_error("Expected one path, and a function start for each address.");
  symbols_file source = {.path = CHAR(STRING_ELT(path, 0)),
                         .identity = as_address(Rf_asReal(identity)),
                         .bias = as_address(Rf_asReal(bias))};
  bool fetch = Rf_asLogical(debuginfod) == TRUE;
  symbols *cached = source.identity ? symbols_cached(source.identity, fetch) : NULL;
  symbols *file = cached ? cached : open_path(&source, fetch);
  if (!file)
    return R_NilValue;

  const char *parts[] = {"frames", "cached", "names", "lines", "unoptimised", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, parts));
  SEXP chains = SET_VECTOR_ELT(result, 0, Rf_allocVector(VECSXP, XLENGTH(addresses)));
  for (R_xlen_t i = 0; i < XLENGTH(addresses); i++) {
    symbols_frame frames[SYMBOLS_MAX_FRAMES];
    size_t count =
        symbols_resolve(file, as_address(REAL(addresses)[i]), as_address(REAL(starts)[i]), frames);
    SET_VECTOR_ELT(chains, i, describe_frames(frames, count));
  }
  symbols_quality quality = symbols_describe(file);
  const bool flags[] = {cached != NULL, quality.names, quality.lines, quality.unoptimised};
  for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
    SET_VECTOR_ELT(result, (R_xlen_t)i + 1, Rf_ScalarLogical(flags[i]));
  if (!source.identity)
    symbols_trim(0);
  UNPROTECT(1);
  return result;
}
