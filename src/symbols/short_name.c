// Builds names such as `arma::glue_times::apply`, one scope at a time. Pure functions.
#include "symbols/short_name.h"

#include <stdbool.h>
#include <string.h>

#define LITERAL(text) (text), sizeof(text) - 1

void short_name_append(short_name *name, const char *text, size_t length) {
  size_t room = sizeof name->text - 1 - name->length;
  length = length < room ? length : room;
  memcpy(name->text + name->length, text, length);
  name->length += length;
  name->text[name->length] = '\0';
}

static bool equals(const char *text, size_t length, const char *other, size_t other_length) {
  return length == other_length && memcmp(text, other, length) == 0;
}

static size_t without_arguments(const char *text, size_t length) {
  size_t at = sizeof "operator" - 1;
  if (length > at && memcmp(text, "operator<", at + 1) == 0) {
    while (at < length && strchr("<=>", text[at]))
      at++;
    return at;
  }
  const char *bracket = memchr(text, '<', length);
  return bracket ? (size_t)(bracket - text) : length;
}

void short_name_add(short_name *name, const char *text, size_t length) {
  length = without_arguments(text, length);
  // The standard libraries' inline namespaces are ABI tags in all but form.
  if (equals(text, length, LITERAL("__cxx11")) || equals(text, length, LITERAL("__1")))
    return;
  size_t unnamed = sizeof UNNAMED_TYPE - 1;
  if (equals(text, length, LITERAL("operator()")) && name->length >= unnamed &&
      strcmp(name->text + name->length - unnamed, UNNAMED_TYPE) == 0) {
    name->length -= unnamed;
    short_name_append(name, LITERAL("{lambda}"));
    return;
  }
  if (name->length > 0)
    short_name_append(name, LITERAL("::"));
  if (length > 0)
    short_name_append(name, text, length);
  else
    short_name_append(name, LITERAL(UNNAMED_TYPE));
}
