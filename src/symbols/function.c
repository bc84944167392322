// Names a function from its DWARF entry. Runs on R's main thread, under the guard.
#include "symbols/function.h"

#include "symbols/entry.h"
#include "symbols/short_name.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_SCOPES = 32 };

static language language_of(Dwarf_Die *unit) {
  enum { CPP_17 = 0x2a, CPP_20 = 0x2b, C_17 = 0x2c, FORTRAN_18 = 0x2d }; // newer than some dwarf.h
  switch (dwarf_srclang(unit)) {
  case DW_LANG_C89:
  case DW_LANG_C:
  case DW_LANG_C99:
  case DW_LANG_C11:
  case C_17:
    return LANGUAGE_C;
  case DW_LANG_C_plus_plus:
  case DW_LANG_C_plus_plus_03:
  case DW_LANG_C_plus_plus_11:
  case DW_LANG_C_plus_plus_14:
  case CPP_17:
  case CPP_20:
    return LANGUAGE_CPP;
  case DW_LANG_Fortran77:
  case DW_LANG_Fortran90:
  case DW_LANG_Fortran95:
  case DW_LANG_Fortran03:
  case DW_LANG_Fortran08:
  case FORTRAN_18:
    return LANGUAGE_FORTRAN;
  default:
    return LANGUAGE_UNKNOWN;
  }
}

static const char *qualified_name(debug_info *debug, Dwarf_Die *function) {
  const char *parts[MAX_SCOPES];
  size_t count = 0;
  Dwarf_Die entry = *function;
  for (int depth = 0; depth < MAX_SCOPES; depth++) {
    entry = entry_declaration(entry);
    const char *part = entry_text(&entry, DW_AT_name);
    int tag = dwarf_tag(&entry);
    if (tag != DW_TAG_lexical_block)
      parts[count++] = part ? part : tag == DW_TAG_namespace ? ANONYMOUS_NAMESPACE : UNNAMED_TYPE;
    if (!scopes_parent(&debug->index, &entry, &entry))
      break;
  }
  short_name name = {0};
  while (count-- > 0)
    short_name_add(&name, parts[count], strlen(parts[count]));
  return names_format(debug->store, "%s", name.text);
}

// The symbol at the function's entry point, where it has code of its own.
static symbols_frame symbol_at_start(debug_info *debug, Dwarf_Die *function, language source) {
  Dwarf_Addr base, low, high;
  const char *raw = NULL;
  if (dwarf_tag(function) == DW_TAG_subprogram && dwarf_ranges(function, 0, &base, &low, &high) > 0)
    raw = symtab_find(debug->store->symbols, low, low);
  return raw ? names_decode(debug->store, raw, source) : (symbols_frame){0};
}

static symbols_frame name_function(debug_info *debug, Dwarf_Die *function, language source) {
  const char *plain = entry_text(function, DW_AT_name);
  const char *linkage = entry_text(function, DW_AT_linkage_name);
  linkage = linkage ? linkage : entry_text(function, DW_AT_MIPS_linkage_name);
  // In C, a linkage name is an assembler label that the programmer never calls.
  const char *raw = linkage && (source != LANGUAGE_C || !plain) ? linkage : plain;
  if (!raw)
    return (symbols_frame){0};
  bool mangled = strncmp(raw, "_Z", 2) == 0;
  symbols_frame named = names_decode(debug->store, raw, source);
  if (plain && (mangled ? !named.name : source == LANGUAGE_CPP || source == LANGUAGE_FORTRAN)) {
    const char *qualified = *plain == '.' ? NULL : qualified_name(debug, function);
    // Outlined OpenMP regions carry a symbol in place of a name.
    if (qualified && (source == LANGUAGE_CPP || !strchr(plain, '.')))
      named.name = qualified;
    if (!linkage) {
      symbols_frame entry = symbol_at_start(debug, function, source);
      bool same = entry.name && named.name &&
                  (source == LANGUAGE_FORTRAN || strcmp(entry.name, named.name) == 0);
      named.symbol = same ? entry.symbol : named.name;
    }
  } else if (!mangled && (*raw == '_' || source == LANGUAGE_UNKNOWN)) {
    // libc defines __libc_malloc, and malloc as its alias.
    symbols_frame entry = symbol_at_start(debug, function, source);
    if (entry.name && strspn(entry.name, "_") <= strspn(raw, "_"))
      named = entry;
  }
  return named;
}

bool function_is_outlined(Dwarf_Die *function) {
  const char *name = dwarf_hasattr_integrate(function, DW_AT_name)
                         ? entry_text(function, DW_AT_name)
                         : entry_text(function, DW_AT_linkage_name);
  return name && (strstr(name, "._omp_") || strstr(name, ".omp_"));
}

// clang does not say which function an OpenMP region came from, but that function starts the
// region's threads on the line where the region is declared.
static bool find_region_start(debug_info *debug, Dwarf_Die *unit, Dwarf_Die *region,
                              Dwarf_Die *found) {
  int wanted = entry_number(region, DW_AT_decl_line);
  const char *file = entry_file(debug->store, region, DW_AT_decl_file);
  Dwarf_Lines *lines;
  size_t count;
  if (!wanted || !file || dwarf_getsrclines(unit, &lines, &count) != 0)
    return false;
  for (size_t i = 0; i < count; i++) {
    Dwarf_Line *row = dwarf_onesrcline(lines, i);
    Dwarf_Addr address;
    int line;
    if (dwarf_lineno(row, &line) != 0 || line != wanted || dwarf_lineaddr(row, &address) != 0 ||
        dwarf_getsrc_die(unit, address) != row)
      continue;
    const char *row_file = entry_path(debug->store, unit, dwarf_linesrc(row, NULL, NULL));
    if (!row_file || strcmp(row_file, file) != 0 ||
        !scopes_function(&debug->index, unit, address, found))
      continue;
    while (scopes_inlined(&debug->index, found, address, found))
      continue;
    if (!function_is_outlined(found))
      return true;
  }
  return false;
}

// The function whose source holds this one's code.
static Dwarf_Die source_function(debug_info *debug, Dwarf_Die *unit, Dwarf_Die *function) {
  if (!function_is_outlined(function))
    return *function;
  Dwarf_Die around = entry_declaration(*function);
  while (scopes_parent(&debug->index, &around, &around))
    if (dwarf_tag(&around) == DW_TAG_subprogram && !function_is_outlined(&around))
      return around;
  // clang makes a second function of a region's body, and describes the region right after it.
  Dwarf_Die region = *function;
  const char *name = entry_text(function, DW_AT_name);
  if (name && strstr(name, "_debug__") &&
      (dwarf_siblingof(function, &region) != 0 || !function_is_outlined(&region)))
    return *function;
  return find_region_start(debug, unit, &region, &around) ? around : *function;
}

symbols_frame function_describe(debug_info *debug, Dwarf_Die *unit, Dwarf_Die *scope,
                                bool inlined) {
  // All inlined copies of a function share one description.
  Dwarf_Die function = inlined ? entry_follow(*scope, DW_AT_abstract_origin) : *scope;
  bool is_new;
  symbols_frame described = *names_entry(debug->store, function.addr, NULL, &is_new);
  if (is_new) {
    Dwarf_Die source = source_function(debug, unit, &function);
    // After link-time optimisation, the language is that of the unit that declared the function.
    Dwarf_Die declaration = entry_declaration(source), home;
    language written =
        dwarf_diecu(&declaration, &home, NULL, NULL) ? language_of(&home) : LANGUAGE_UNKNOWN;
    described = name_function(debug, &source, written ? written : language_of(unit));
    described.defined_in = entry_file(debug->store, &source, DW_AT_decl_file);
    described.defined_at = entry_number(&source, DW_AT_decl_line);
    *names_entry(debug->store, function.addr, NULL, &is_new) = described;
  }
  described.inlined = inlined;
  return described;
}
