// Unserialises plain data: vectors and lists, with their names. Runs on R's main thread.
//
// readRDS() is not for files from strangers. It trusts lengths and attributes, loads the packages
// that a file names, and before R 4.4 returns promises, which run code when they are touched.
// The layout is that of R's serialize.c, versions 2 and 3, in XDR.
#include "calls.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MAX_DEPTH = 100, MAX_SYMBOLS = 1000 };
enum { ALTREP_ITEM = 238, NULL_ITEM = 254, REFERENCE_ITEM = 255 };
enum { HAS_ATTRIBUTES = 1 << 9, HAS_TAG = 1 << 10, IS_LATIN1 = 1 << 14 };

typedef struct {
  const Rbyte *at, *end;
  SEXP symbols[MAX_SYMBOLS]; // R never collects a symbol
  uint32_t symbol_count;
  size_t items_left; // no item takes under 4 bytes, so a false length cannot exhaust memory
  // Each row of a profile takes 4 bytes or more, and has fewer columns than that which can be 1:n.
  double sequence_items_left;
} stream;

static void require(bool condition) {
  if (!condition)
    Rf_error("it is damaged or cut short");
}

static const Rbyte *take(stream *s, size_t bytes) {
  require(bytes <= (size_t)(s->end - s->at));
  s->at += bytes;
  return s->at - bytes;
}

static uint32_t read_word(stream *s) {
  const Rbyte *b = take(s, 4);
  return (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3];
}

static double read_double(stream *s) {
  uint64_t bits = (uint64_t)read_word(s) << 32;
  bits |= read_word(s);
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static SEXP read_string(stream *s) {
  uint32_t flags = read_word(s), bytes = read_word(s);
  require((flags & 0xFF) == CHARSXP);
  if (bytes == UINT32_MAX)
    return NA_STRING;
  const char *text = (const char *)take(s, bytes);
  require(bytes <= INT32_MAX && !memchr(text, '\0', bytes));
  return Rf_mkCharLenCE(text, (int)bytes, flags & IS_LATIN1 ? CE_LATIN1 : CE_UTF8);
}

static SEXP read_item(stream *s, int depth);

// Symbols and pairs occur only in the bookkeeping around a value.
static SEXP as_value(SEXP item) {
  require(item == R_NilValue || Rf_isVector(item));
  return item;
}

static SEXP read_vector(stream *s, SEXPTYPE type, int depth) {
  uint32_t length = read_word(s);
  require(length <= s->items_left);
  s->items_left -= length;
  SEXP vector = PROTECT(Rf_allocVector(type, length));
  int *integers = type == LGLSXP || type == INTSXP ? INTEGER(vector) : NULL;
  double *reals = type == REALSXP ? REAL(vector) : NULL;
  for (uint32_t i = 0; i < length; i++) {
    if (integers) {
      int value = (int)read_word(s);
      integers[i] = type == LGLSXP && value != NA_LOGICAL ? value != 0 : value;
    } else if (reals) {
      reals[i] = read_double(s);
    } else if (type == STRSXP) {
      SET_STRING_ELT(vector, i, read_string(s));
    } else {
      SET_VECTOR_ELT(vector, i, as_value(read_item(s, depth + 1)));
    }
  }
  UNPROTECT(1);
  return vector;
}

static SEXP read_pair(stream *s, uint32_t flags, int depth) {
  SEXP pair = PROTECT(Rf_cons(R_NilValue, R_NilValue));
  require(!(flags & HAS_ATTRIBUTES));
  if (flags & HAS_TAG)
    SET_TAG(pair, read_item(s, depth + 1));
  SETCAR(pair, read_item(s, depth + 1));
  SETCDR(pair, read_item(s, depth + 1));
  UNPROTECT(1);
  return pair;
}

// Names are the only attribute that R code is later given.
static SEXP read_names(stream *s, SEXP vector, int depth) {
  PROTECT(vector);
  SEXP attributes = PROTECT(read_item(s, depth + 1));
  for (SEXP pair = attributes; TYPEOF(pair) == LISTSXP; pair = CDR(pair)) {
    if (TAG(pair) == R_NamesSymbol) {
      require(TYPEOF(CAR(pair)) == STRSXP && XLENGTH(CAR(pair)) == XLENGTH(vector));
      Rf_setAttrib(vector, R_NamesSymbol, CAR(pair));
    }
  }
  UNPROTECT(2);
  return vector;
}

// `state` holds the length, the first value and the step.
static SEXP expand_sequence(stream *s, SEXP state) {
  require(TYPEOF(state) == REALSXP && XLENGTH(state) == 3 && REAL(state)[0] >= 0);
  s->sequence_items_left -= REAL(state)[0];
  require(s->sequence_items_left >= 0);
  SEXP sequence = Rf_allocVector(REALSXP, (R_xlen_t)REAL(state)[0]);
  double *values = REAL(sequence), first = REAL(state)[1], step = REAL(state)[2];
  for (R_xlen_t i = 0, length = XLENGTH(sequence); i < length; i++)
    values[i] = first + (double)i * step;
  return sequence;
}

// The compact forms that base R gives to 1:n, sort(x) and as.character(n).
static SEXP read_altrep(stream *s, int depth) {
  SEXP info = read_item(s, depth + 1);
  require(TYPEOF(info) == LISTSXP && TYPEOF(CAR(info)) == SYMSXP);
  const char *form = CHAR(PRINTNAME(CAR(info)));
  SEXP state = PROTECT(read_item(s, depth + 1)), vector;
  if (strncmp(form, "compact_", strlen("compact_")) == 0) {
    vector = PROTECT(expand_sequence(s, state));
    vector = Rf_coerceVector(vector, strcmp(form, "compact_intseq") == 0 ? INTSXP : REALSXP);
    UNPROTECT(1);
  } else {
    require(TYPEOF(state) == LISTSXP && Rf_isVector(CAR(state)));
    vector = CAR(state);
    if (strcmp(form, "deferred_string") == 0)
      vector = Rf_coerceVector(vector, STRSXP);
    else
      require(strncmp(form, "wrap_", strlen("wrap_")) == 0);
  }
  UNPROTECT(1);
  return read_names(s, vector, depth);
}

static SEXP read_symbol(stream *s) {
  require(s->symbol_count < MAX_SYMBOLS);
  SEXP symbol = Rf_install(CHAR(PROTECT(read_string(s))));
  UNPROTECT(1);
  return s->symbols[s->symbol_count++] = symbol;
}

static SEXP read_item(stream *s, int depth) {
  require(depth < MAX_DEPTH);
  uint32_t flags = read_word(s), type = flags & 0xFF;
  switch (type) {
  case NULL_ITEM:
    return R_NilValue;
  case SYMSXP:
    return read_symbol(s);
  case REFERENCE_ITEM:
    require(flags >> 8 >= 1 && flags >> 8 <= s->symbol_count);
    return s->symbols[(flags >> 8) - 1];
  case LISTSXP:
    return read_pair(s, flags, depth);
  case ALTREP_ITEM:
    return read_altrep(s, depth);
  case LGLSXP:
  case INTSXP:
  case REALSXP:
  case STRSXP:
  case VECSXP: {
    SEXP vector = read_vector(s, type, depth);
    return flags & HAS_ATTRIBUTES ? read_names(s, vector, depth) : vector;
  }
  default:
    Rf_error("it holds code or other objects that no profile has");
  }
}

SEXP call_unserialise_plain(SEXP bytes) {
  stream s = {.at = RAW(bytes),
              .end = RAW(bytes) + XLENGTH(bytes),
              .items_left = XLENGTH(bytes) / 4,
              .sequence_items_left = (double)XLENGTH(bytes)};
  take(&s, strlen("X\n"));
  uint32_t version = read_word(&s);
  require(version == 2 || version == 3);
  take(&s, 2 * sizeof version); // the versions of R that wrote it and can read it
  if (version == 3)
    take(&s, read_word(&s)); // the writer's encoding
  return as_value(read_item(&s, 0));
}
