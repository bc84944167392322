// The short name in a mangled C++ symbol, by the Itanium ABI's grammar. A pure function.
//
// Cutting down the demangled text would not do: the demangler refuses symbols over 1 kB, which
// Eigen and Armadillo make daily, and in its output `<` may be a bracket or an operator. Here the
// name comes first, and types need only be stepped over.
#include "symbols/mangled.h"

#include <string.h>

// NOLINTBEGIN(misc-no-recursion): bounded by MAX_NESTING
enum { MAX_NESTING = 512 };

typedef struct {
  const char *at;
  const char *demangled;
  const char *class_name; // the last identifier written, which a constructor repeats
  size_t class_length;
  int depth;
  bool failed;
} parser;

// Operands: an `e`xpression, a `t`ype, expressions up to an E (`*`), template `a`rguments up to
// one.
static const struct {
  char code[3], operands[4], name[18];
} operators[] = {{"aa", "ee", "operator&&"},
                 {"ad", "e", "operator&"},
                 {"an", "ee", "operator&"},
                 {"aN", "ee", "operator&="},
                 {"aS", "ee", "operator="},
                 {"aw", "e", "operator co_await"},
                 {"cl", "*", "operator()"},
                 {"cm", "ee", "operator,"},
                 {"co", "e", "operator~"},
                 {"da", "e", "operator delete[]"},
                 {"de", "e", "operator*"},
                 {"dl", "e", "operator delete"},
                 {"dv", "ee", "operator/"},
                 {"dV", "ee", "operator/="},
                 {"eo", "ee", "operator^"},
                 {"eO", "ee", "operator^="},
                 {"eq", "ee", "operator=="},
                 {"ge", "ee", "operator>="},
                 {"gt", "ee", "operator>"},
                 {"ix", "ee", "operator[]"},
                 {"le", "ee", "operator<="},
                 {"ls", "ee", "operator<<"},
                 {"lS", "ee", "operator<<="},
                 {"lt", "ee", "operator<"},
                 {"mi", "ee", "operator-"},
                 {"mI", "ee", "operator-="},
                 {"ml", "ee", "operator*"},
                 {"mL", "ee", "operator*="},
                 {"mm", "e", "operator--"},
                 {"na", "", "operator new[]"},
                 {"ne", "ee", "operator!="},
                 {"ng", "e", "operator-"},
                 {"nt", "e", "operator!"},
                 {"nw", "", "operator new"},
                 {"oo", "ee", "operator||"},
                 {"or", "ee", "operator|"},
                 {"oR", "ee", "operator|="},
                 {"pl", "ee", "operator+"},
                 {"pL", "ee", "operator+="},
                 {"pm", "ee", "operator->*"},
                 {"pp", "e", "operator++"},
                 {"ps", "e", "operator+"},
                 {"pt", "ee", "operator->"},
                 {"rm", "ee", "operator%"},
                 {"rM", "ee", "operator%="},
                 {"rs", "ee", "operator>>"},
                 {"rS", "ee", "operator>>="},
                 {"ss", "ee", "operator<=>"},
                 {"at", "t", ""},
                 {"az", "e", ""},
                 {"cc", "te", ""},
                 {"dc", "te", ""},
                 {"ds", "ee", ""},
                 {"dt", "ee", ""},
                 {"gs", "e", ""},
                 {"il", "*", ""},
                 {"nx", "e", ""},
                 {"qu", "eee", ""},
                 {"rc", "te", ""},
                 {"sc", "te", ""},
                 {"sp", "e", ""},
                 {"sP", "a", ""},
                 {"st", "t", ""},
                 {"sz", "e", ""},
                 {"sZ", "e", ""},
                 {"te", "e", ""},
                 {"ti", "t", ""},
                 {"tl", "t*", ""},
                 {"tw", "e", ""}};
enum { OPERATOR_COUNT = sizeof operators / sizeof *operators };

static void read_name(parser *p, short_name *out);
static void skip_type(parser *p);
static void skip_argument(parser *p);

// Every rule stops at the end of the text, so going there unwinds the whole parse.
static void fail(parser *p) {
  p->failed = true;
  p->at = "";
}

static bool next_in(const parser *p, const char *letters) {
  return *p->at && strchr(letters, *p->at);
}

static bool next_is_digit(const parser *p) {
  return *p->at >= '0' && *p->at <= '9';
}

static bool take(parser *p, const char *text) {
  if (*p->at != *text || strncmp(p->at, text, strlen(text)) != 0)
    return false;
  p->at += strlen(text);
  return true;
}

// Takes `first` and one of `seconds`.
static bool take_pair(parser *p, char first, const char *seconds) {
  if (*p->at != first || !p->at[1] || !strchr(seconds, p->at[1]))
    return false;
  p->at += 2;
  return true;
}

static void skip_past(parser *p, char last) {
  const char *found = strchr(p->at, last);
  if (found)
    p->at = found + 1;
  else
    fail(p);
}

static void skip_list(parser *p, void (*skip_item)(parser *)) {
  while (!p->failed && !take(p, "E"))
    skip_item(p);
}

static bool enter(parser *p) {
  if (++p->depth > MAX_NESTING || !*p->at)
    fail(p);
  return !p->failed;
}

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

static void skip_arguments(parser *p) {
  if (take(p, "I"))
    skip_list(p, skip_argument);
}

static size_t take_operator(parser *p) {
  size_t i = 0;
  while (i < OPERATOR_COUNT && !take(p, operators[i].code))
    i++;
  if (i < OPERATOR_COUNT)
    return i;
  fail(p);
  return 0;
}

static void read_operator(parser *p, short_name *out) {
  if (take(p, "cv")) {
    skip_type(p);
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
    const char *name = operators[take_operator(p)].name;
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

static void read_unqualified(parser *p, short_name *out) {
  take(p, "L");
  if (next_is_digit(p)) {
    read_source_name(p, out);
  } else if (take(p, "Ut") || take(p, "Ul")) {
    if (p->at[-1] == 'l')
      skip_list(p, skip_type);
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
      skip_type(p);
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

// A name and, unless it is data, the types of its result and arguments, up to an E.
static void read_enclosed(parser *p, short_name *out) {
  read_name(p, out);
  skip_list(p, skip_type);
}

static void read_nested(parser *p, short_name *out) {
  p->at += strspn(p->at, "rVKROH");
  while (!p->failed && !take(p, "E")) {
    if (take(p, "S"))
      read_substitution(p, out);
    else if (*p->at == 'I')
      skip_arguments(p);
    else if (!out && (*p->at == 'T' || (*p->at == 'D' && (p->at[1] == 't' || p->at[1] == 'T'))))
      skip_type(p);
    else if (!take(p, "M"))
      read_unqualified(p, out);
  }
}

static void read_local(parser *p, short_name *out) {
  read_enclosed(p, out);
  if (take(p, "d"))
    skip_past(p, '_');
  if (!take(p, "s"))
    read_name(p, out);
  if (take(p, "__"))
    skip_past(p, '_');
  else
    take_pair(p, '_', "0123456789");
}

// Writes to `out`, or only steps over the name if that is NULL.
static void read_name(parser *p, short_name *out) {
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
      read_unqualified(p, out);
    skip_arguments(p);
  }
  p->depth--;
}

static void skip_simple_name(parser *p) {
  if (take(p, "dn")) {
    skip_type(p);
    return;
  }
  take(p, "on");
  read_unqualified(p, NULL);
  skip_arguments(p);
}

// After `sr`. Older compilers write a type and a name; newer ones may write names, an E and a name.
static void skip_qualified_name(parser *p) {
  int names = 0;
  for (; next_is_digit(p); names++)
    skip_simple_name(p);
  if (names == 0)
    skip_type(p);
  else if (*p->at == 'E' && (names == 1 || (p->at[1] >= '1' && p->at[1] <= '9')))
    p->at++;
  else if (names > 1)
    return;
  skip_simple_name(p);
}

static void skip_expression(parser *p) {
  if (!enter(p))
    return;
  if (next_in(p, "LT")) {
    skip_argument(p);
  } else if (take_pair(p, 'f', "pL")) {
    if (!take(p, "T"))
      skip_past(p, '_');
  } else if (take(p, "sr")) {
    skip_qualified_name(p);
  } else if (next_is_digit(p) || (next_in(p, "od") && p->at[1] == 'n')) {
    skip_simple_name(p);
  } else if (take(p, "cv")) {
    skip_type(p);
    if (take(p, "_"))
      skip_list(p, skip_expression);
    else
      skip_expression(p);
  } else {
    const char *operand = operators[take_operator(p)].operands;
    take(p, "_"); // the prefix form of ++ and --
    if (!*operand)
      fail(p);
    for (; *operand; operand++) {
      if (*operand == 'e' || *operand == 't')
        (*operand == 'e' ? skip_expression : skip_type)(p);
      else
        skip_list(p, *operand == '*' ? skip_expression : skip_argument);
    }
  }
  p->depth--;
}

static void skip_argument(parser *p) {
  if (!enter(p))
    return;
  if (take(p, "X")) {
    skip_list(p, skip_expression);
  } else if (take(p, "J") || take(p, "I")) {
    skip_list(p, skip_argument);
  } else if (take(p, "L_Z") || take(p, "LZ")) {
    read_enclosed(p, NULL);
  } else if (take(p, "L")) {
    skip_type(p);
    skip_past(p, 'E');
  } else {
    skip_type(p);
  }
  p->depth--;
}

static void skip_type(parser *p) {
  if (!enter(p))
    return;
  // Qualifiers stand before their type, except a member function's & or &&, which comes last.
  const char *start = p->at;
  p->at += strspn(p->at, "rVKPROCGY");
  if (*p->at == 'E' && p->at > start) {
    p->depth--;
    return;
  }
  if (take(p, "F") || take(p, "Dw")) {
    skip_list(p, skip_type);
  } else if (take(p, "A") || take(p, "Dv")) {
    if (!next_is_digit(p) && *p->at != '_')
      skip_expression(p);
    skip_past(p, '_');
    skip_type(p);
  } else if (take(p, "M")) {
    skip_type(p);
    skip_type(p);
  } else if (take_pair(p, 'D', "pox") || take_pair(p, 'T', "nsuep")) {
    skip_type(p);
  } else if (take_pair(p, 'D', "tTO")) {
    skip_list(p, skip_expression);
  } else if (take_pair(p, 'D', "acdefhinsu") || take(p, "Ty")) {
    // Built in.
  } else if (take(p, "T") || take_pair(p, 'D', "FBU")) {
    skip_past(p, '_');
    skip_arguments(p);
  } else if (take(p, "u")) {
    skip_simple_name(p);
  } else if (*p->at >= 'a' && *p->at <= 'z') {
    p->at++;
  } else {
    read_name(p, NULL);
  }
  p->depth--;
}
// NOLINTEND(misc-no-recursion)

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
  bool thread_local = take_pair(&p, 'T', "HW");
  if (take(&p, "Tc")) {
    skip_adjustment(&p);
    skip_adjustment(&p);
  } else if (*p.at == 'T' && (p.at[1] == 'h' || p.at[1] == 'v')) {
    p.at++;
    skip_adjustment(&p);
  } else if (take(&p, "GTt") || take(&p, "GTn")) {
    // A clone for transactional memory.
  }
  read_name(&p, name);
  if (thread_local)
    add(name, "{initialiser}");
  return !p.failed;
}
