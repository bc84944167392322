// Builds names such as `arma::glue_times::apply`, one scope at a time. Pure functions.
#ifndef NPROF_SYMBOLS_SHORT_NAME_H
#define NPROF_SYMBOLS_SHORT_NAME_H

#include <stddef.h>

enum { MAX_NAME_BYTES = 1024 };

#define UNNAMED_TYPE "{unnamed type}"
#define ANONYMOUS_NAMESPACE "(anonymous namespace)"

// All zeros is an empty name. What does not fit is left off.
typedef struct {
  char text[MAX_NAME_BYTES];
  size_t length;
} short_name;

void short_name_append(short_name *name, const char *text, size_t length);
// Adds a scope or function as source code spells it, less any template arguments. The call
// operator of an unnamed type turns that type into `{lambda}`.
void short_name_add(short_name *name, const char *text, size_t length);

#endif
