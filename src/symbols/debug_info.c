// Frames from DWARF. Runs on R's main thread, under the guard.
#include "symbols/debug_info.h"

#include "symbols/short_name.h"

#include <dwarf.h>
#include <limits.h>
#include <string.h>

enum { MAX_LINKS = 16, MAX_SCOPES = 32 };

static const char *text_of(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char *text = dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
  return text && *text ? text : NULL;
}

static int number_of(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number;
  bool found = dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) == 0;
  return found && number <= INT_MAX ? (int)number : 0;
}

static const char *full_path(debug_info *debug, Dwarf_Die *unit, const char *file) {
  if (!file || *file == '/')
    return file;
  bool is_new;
  symbols_frame *entry = names_entry(debug->store, file, unit->addr, &is_new);
  if (is_new) {
    const char *folder = text_of(unit, DW_AT_comp_dir);
    size_t length = folder ? strlen(folder) : 0;
    // A relative folder, as -ffile-prefix-map leaves it, may be in the file's name already.
    if (!folder || (strncmp(file, folder, length) == 0 && file[length] == '/'))
      entry->file = file;
    else
      entry->file = names_format(debug->store, "%s/%s", folder,
                                 strncmp(file, "./", 2) == 0 ? file + 2 : file);
  }
  return entry->file;
}

// dwarf_decl_file() would miss file 0, which DWARF 5 allows and clang uses.
static const char *file_of(debug_info *debug, Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word index;
  Dwarf_Die unit;
  Dwarf_Half version;
  Dwarf_Files *files;
  if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &index) != 0 ||
      !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
      (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
    return NULL;
  return full_path(debug, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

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

// Follows links of one kind to their end.
static Dwarf_Die follow(Dwarf_Die entry, unsigned link) {
  Dwarf_Attribute attribute;
  Dwarf_Die next;
  for (int i = 0; i < MAX_LINKS && dwarf_formref_die(dwarf_attr(&entry, link, &attribute), &next);
       i++)
    entry = next;
  return entry;
}

// The entry that stands in the scope where the source declares it.
static Dwarf_Die declaration_of(Dwarf_Die entry) {
  return follow(follow(entry, DW_AT_abstract_origin), DW_AT_specification);
}

static const char *qualified_name(debug_info *debug, Dwarf_Die *function) {
  const char *parts[MAX_SCOPES];
  size_t count = 0;
  Dwarf_Die entry = *function;
  for (int depth = 0; depth < MAX_SCOPES; depth++) {
    entry = declaration_of(entry);
    const char *part = text_of(&entry, DW_AT_name);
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
static symbols_frame entry_symbol(debug_info *debug, Dwarf_Die *function, language source) {
  Dwarf_Addr base, low, high;
  const char *raw = NULL;
  if (dwarf_tag(function) == DW_TAG_subprogram && dwarf_ranges(function, 0, &base, &low, &high) > 0)
    raw = table_find(debug->store->symbols, low, low);
  return raw ? names_decode(debug->store, raw, source) : (symbols_frame){0};
}

static symbols_frame name_function(debug_info *debug, Dwarf_Die *function, language source) {
  const char *plain = text_of(function, DW_AT_name);
  const char *linkage = text_of(function, DW_AT_linkage_name);
  linkage = linkage ? linkage : text_of(function, DW_AT_MIPS_linkage_name);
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
      symbols_frame entry = entry_symbol(debug, function, source);
      bool same = entry.name && named.name &&
                  (source == LANGUAGE_FORTRAN || strcmp(entry.name, named.name) == 0);
      named.symbol = same ? entry.symbol : named.name;
    }
  } else if (!mangled && (*raw == '_' || source == LANGUAGE_UNKNOWN)) {
    // libc defines __libc_malloc, and malloc as its alias.
    symbols_frame entry = entry_symbol(debug, function, source);
    if (entry.name && strspn(entry.name, "_") <= strspn(raw, "_"))
      named = entry;
  }
  return named;
}

static bool is_outlined(Dwarf_Die *function) {
  const char *name = dwarf_hasattr_integrate(function, DW_AT_name)
                         ? text_of(function, DW_AT_name)
                         : text_of(function, DW_AT_linkage_name);
  return name && (strstr(name, "._omp_") || strstr(name, ".omp_"));
}

// clang does not say which function an OpenMP region came from, but that function starts the
// region's threads on the line where the region is declared.
static bool find_region_start(debug_info *debug, Dwarf_Die *unit, Dwarf_Die *region,
                              Dwarf_Die *found) {
  int wanted = number_of(region, DW_AT_decl_line);
  const char *file = file_of(debug, region, DW_AT_decl_file);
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
    const char *row_file = full_path(debug, unit, dwarf_linesrc(row, NULL, NULL));
    if (!row_file || strcmp(row_file, file) != 0 ||
        !scopes_function(&debug->index, unit, address, found))
      continue;
    while (scopes_inlined(&debug->index, found, address, found))
      continue;
    if (!is_outlined(found))
      return true;
  }
  return false;
}

// The function whose source holds this one's code.
static Dwarf_Die source_function(debug_info *debug, Dwarf_Die *unit, Dwarf_Die *function) {
  if (!is_outlined(function))
    return *function;
  Dwarf_Die around = declaration_of(*function);
  while (scopes_parent(&debug->index, &around, &around))
    if (dwarf_tag(&around) == DW_TAG_subprogram && !is_outlined(&around))
      return around;
  return find_region_start(debug, unit, function, &around) ? around : *function;
}

static symbols_frame describe(debug_info *debug, Dwarf_Die *unit, Dwarf_Die *scope, bool inlined) {
  // All inlined copies of a function share one description.
  Dwarf_Die function = inlined ? follow(*scope, DW_AT_abstract_origin) : *scope;
  bool is_new;
  symbols_frame described = *names_entry(debug->store, function.addr, NULL, &is_new);
  if (is_new) {
    Dwarf_Die source = source_function(debug, unit, &function);
    // After link-time optimisation, the language is that of the unit that declared the function.
    Dwarf_Die declaration = declaration_of(source), home;
    language written =
        dwarf_diecu(&declaration, &home, NULL, NULL) ? language_of(&home) : LANGUAGE_UNKNOWN;
    described = name_function(debug, &source, written ? written : language_of(unit));
    described.defined_in = file_of(debug, &source, DW_AT_decl_file);
    described.defined_at = number_of(&source, DW_AT_decl_line);
    *names_entry(debug->store, function.addr, NULL, &is_new) = described;
  }
  described.inlined = inlined;
  return described;
}

// True only where the compiler recorded its flags. Those of a link-time optimiser prove nothing:
// each function keeps the level that it was compiled at.
static bool is_unoptimised(Dwarf_Die *unit) {
  const char *producer = text_of(unit, DW_AT_producer);
  if (!producer || !strstr(producer, " -") ||
      !(strncmp(producer, "GNU C", 5) == 0 || strncmp(producer, "GNU F", 5) == 0 ||
        strstr(producer, "clang version")))
    return false;
  bool unoptimised = true;
  for (const char *flag = producer; (flag = strstr(flag, " -O")); flag++)
    unoptimised = flag[3] == '0';
  return unoptimised;
}

size_t debug_info_resolve(debug_info *debug, uint64_t address,
                          symbols_frame frames[SYMBOLS_MAX_FRAMES], symbols_quality *quality) {
  Dwarf_Die unit, scope;
  uint64_t discarded_end;
  if (!scopes_unit(&debug->index, address, &unit, &discarded_end))
    return 0;
  size_t last = 0;
  frames[0] = (symbols_frame){0};
  if (scopes_function(&debug->index, &unit, address, &scope)) {
    frames[0] = describe(debug, &unit, &scope, false);
    while (scopes_inlined(&debug->index, &scope, address, &scope)) {
      symbols_frame callee = describe(debug, &unit, &scope, true);
      // Past the limit, the innermost frame takes the last place.
      frames[last].file = file_of(debug, &scope, DW_AT_call_file);
      frames[last].line = number_of(&scope, DW_AT_call_line);
      last += last + 1 < SYMBOLS_MAX_FRAMES;
      frames[last] = callee;
    }
  }
  Dwarf_Line *row = address >= discarded_end ? dwarf_getsrc_die(&unit, address) : NULL;
  if (row && dwarf_lineno(row, &frames[last].line) == 0) {
    frames[last].file = full_path(debug, &unit, dwarf_linesrc(row, NULL, NULL));
    frames[last].line = frames[last].file && frames[last].line > 0 ? frames[last].line : 0;
    quality->lines = true;
    quality->unoptimised = quality->unoptimised || is_unoptimised(&unit);
  }
  return last + 1;
}
