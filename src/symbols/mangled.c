// The short name in a mangled C++ symbol, by the Itanium ABI's grammar. A pure function.
//
// Cutting down the demangled text would not do: the demangler refuses symbols over 1 kB, which
// Eigen and Armadillo make daily, and in its output `<` may be a bracket or an operator. Here the
// name comes first, and types need only be stepped over.
#include "symbols/mangled.h"

#include "symbols/mangled_parser.h"

static void add(short_name *out, const char *text) {
  if (out)
    short_name_add(out, text, strlen(text));
}

static const char *read_identifier(parser *p, size_t *length) {
  for (*length = 0; next_is_digit(p) && *length < (size_t)1 << 24; p->at++)
    *length = 10 * *length + (size_t)(*p->at - '0');
  if (*length == 0 || strnlen(p->at, *length) < *length) {
    fail(p);
    *length = 0;
  }
  p->at += *length;
  return p->at - *length;
}

static void read_operator(parser *p, short_name *out) {
  if (take(p, "cv")) {
    mangled_skip_type(p);
    const char *text = out && p->demangled ? strstr(p->demangled, "::operator ") : NULL;
    if (text)
      short_name_add(out, text + 2, strcspn(text + 2, "(["));
    else
      add(out, "operator {type}");
  } else if (take(p, "li")) {
    size_t length;
    const char *suffix = read_identifier(p, &length);
    add(out, "operator\"\"");
    if (out)
      short_name_append(out, suffix, length);
  } else {
    const char *name = mangled_take_operator(p);
    if (!*name)
      fail(p);
    add(out, name);
  }
}

static void read_source_name(parser *p, short_name *out) {
  size_t length;
  const char *text = read_identifier(p, &length);
  if (!out)
    return;
  if (strncmp(text, "_GLOBAL__N", strlen("_GLOBAL__N")) == 0)
    add(out, ANONYMOUS_NAMESPACE);
  else if (strncmp(text, "$_", 2) == 0) // clang's name for a lambda that has no linkage
    add(out, UNNAMED_TYPE);
  else
    short_name_add(out, text, length);
  p->class_name = text;
  p->class_length = length;
}

void mangled_read_unqualified(parser *p, short_name *out) {
  take(p, "L");
  if (next_is_digit(p)) {
    read_source_name(p, out);
  } else if (take(p, "Ut") || take(p, "Ul")) {
    if (p->at[-1] == 'l')
      skip_list(p, mangled_skip_type);
    skip_past(p, '_');
    add(out, UNNAMED_TYPE);
    if (out)
      p->class_length = strlen(p->class_name = UNNAMED_TYPE);
  } else if (take_pair(p, 'D', "012345")) {
    add(out, "~");
    if (out)
      short_name_append(out, p->class_name, p->class_length);
  } else if (take(p, "C")) {
    bool inherited = take_pair(p, 'I', "12345");
    if (inherited)
      mangled_skip_type(p);
    else if (next_is_digit(p))
      p->at++;
    if (out)
      short_name_add(out, p->class_name, p->class_length);
  } else {
    read_operator(p, out);
  }
  while (take(p, "B"))
    read_source_name(p, NULL);
}

// After an S: `std`, one of its classes, or a reference to something earlier.
static void read_substitution(parser *p, short_name *out) {
  static const char codes[] = "absiodt";
  static const char *const classes[] = {"allocator",     "basic_string",  "basic_string",
                                        "basic_istream", "basic_ostream", "basic_iostream"};
  if (!next_in(p, codes)) {
    skip_past(p, '_');
    if (out)
      fail(p);
    return;
  }
  char code = *p->at++;
  add(out, "std");
  if (out && code != 't') {
    p->class_name = classes[strchr(codes, code) - codes];
    p->class_length = strlen(p->class_name);
    add(out, p->class_name);
  }
}

void mangled_read_enclosed(parser *p, short_name *out) {
  mangled_read_name(p, out);
  skip_list(p, mangled_skip_type);
}

static void read_nested(parser *p, short_name *out) {
  p->at += strspn(p->at, "rVKROH");
  while (!p->failed && !take(p, "E")) {
    if (take(p, "S"))
      read_substitution(p, out);
    else if (*p->at == 'I')
      mangled_skip_arguments(p);
    else if (!out && (*p->at == 'T' || (*p->at == 'D' && (p->at[1] == 't' || p->at[1] == 'T'))))
      mangled_skip_type(p);
    else if (!take(p, "M"))
      mangled_read_unqualified(p, out);
  }
}

static void read_local(parser *p, short_name *out) {
  mangled_read_enclosed(p, out);
  if (take(p, "d"))
    skip_past(p, '_');
  if (!take(p, "s"))
    mangled_read_name(p, out);
  if (take(p, "__"))
    skip_past(p, '_');
  else
    take_pair(p, '_', "0123456789");
}

void mangled_read_name(parser *p, short_name *out) {
  if (!enter(p))
    return;
  if (take(p, "N")) {
    read_nested(p, out);
  } else if (take(p, "Z")) {
    read_local(p, out);
  } else {
    bool abbreviated = take(p, "S");
    if (abbreviated)
      read_substitution(p, out);
    if (!p->failed && (!abbreviated || p->at[-1] == 't'))
      mangled_read_unqualified(p, out);
    mangled_skip_arguments(p);
  }
  p->depth--;
}

// A thunk adjusts `this` by one or two numbers, and counts as the function that it then enters.
static void skip_adjustment(parser *p) {
  if (take(p, "v"))
    skip_past(p, '_');
  skip_past(p, '_');
}

bool mangled_name(const char *symbol, const char *demangled, short_name *name) {
  parser p = {.at = symbol, .demangled = demangled, .class_name = ""};
  if (!take(&p, "_Z"))
    return false;
  bool is_initialiser = take_pair(&p, 'T', "HW");
  if (take(&p, "Tc")) {
    skip_adjustment(&p);
    skip_adjustment(&p);
  } else if (*p.at == 'T' && (p.at[1] == 'h' || p.at[1] == 'v')) {
    p.at++;
    skip_adjustment(&p);
  } else if (take(&p, "GTt") || take(&p, "GTn")) {
    // A clone for transactional memory.
  }
  mangled_read_name(&p, name);
  if (is_initialiser)
    add(name, "{initialiser}");
  return !p.failed;
}
