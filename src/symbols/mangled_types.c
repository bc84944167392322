// Steps over the types and expressions in a mangled C++ symbol. Pure functions.
#include "symbols/mangled_parser.h"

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

static void skip_argument(parser *p);

static size_t take_operator(parser *p) {
  size_t i = 0;
  while (i < OPERATOR_COUNT && !take(p, operators[i].code))
    i++;
  if (i < OPERATOR_COUNT)
    return i;
  fail(p);
  return 0;
}

const char *mangled_take_operator(parser *p) {
  return operators[take_operator(p)].name;
}

void mangled_skip_arguments(parser *p) {
  if (take(p, "I"))
    skip_list(p, skip_argument);
}

static void skip_simple_name(parser *p) {
  if (take(p, "dn")) {
    mangled_skip_type(p);
    return;
  }
  take(p, "on");
  mangled_read_unqualified(p, NULL);
  mangled_skip_arguments(p);
}

// After `sr`. Older compilers write a type and a name; newer ones may write names, an E and a name.
static void skip_qualified_name(parser *p) {
  int names = 0;
  for (; next_is_digit(p); names++)
    skip_simple_name(p);
  if (names == 0)
    mangled_skip_type(p);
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
    mangled_skip_type(p);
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
        (*operand == 'e' ? skip_expression : mangled_skip_type)(p);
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
    mangled_read_enclosed(p, NULL);
  } else if (take(p, "L")) {
    mangled_skip_type(p);
    skip_past(p, 'E');
  } else {
    mangled_skip_type(p);
  }
  p->depth--;
}

void mangled_skip_type(parser *p) {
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
    skip_list(p, mangled_skip_type);
  } else if (take(p, "A") || take(p, "Dv")) {
    if (!next_is_digit(p) && *p->at != '_')
      skip_expression(p);
    skip_past(p, '_');
    mangled_skip_type(p);
  } else if (take(p, "M")) {
    mangled_skip_type(p);
    mangled_skip_type(p);
  } else if (take_pair(p, 'D', "pox") || take_pair(p, 'T', "nsuep")) {
    mangled_skip_type(p);
  } else if (take_pair(p, 'D', "tTO")) {
    skip_list(p, skip_expression);
  } else if (take_pair(p, 'D', "acdefhinsu") || take(p, "Ty")) {
    // Built in.
  } else if (take(p, "T") || take_pair(p, 'D', "FBU")) {
    skip_past(p, '_');
    mangled_skip_arguments(p);
  } else if (take(p, "u")) {
    skip_simple_name(p);
  } else if (*p->at >= 'a' && *p->at <= 'z') {
    p->at++;
  } else {
    mangled_read_name(p, NULL);
  }
  p->depth--;
}
