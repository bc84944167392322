// The attributes of a DWARF entry. Runs on R's main thread, under the guard.
#include "symbols/entry.h"

#include "symbols/guard.h"

#include <dwarf.h>
#include <limits.h>
#include <string.h>

enum { MAX_LINKS = 16 };

const char *entry_text(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  if (!dwarf_attr_integrate(entry, name, &attribute))
    return NULL;
  // To pass over a name that cannot be read would make a wrong one of the names around it.
  const char *text = dwarf_formstring(&attribute);
  if (!text)
    guard_abandon();
  return *text ? text : NULL;
}

int entry_number(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number;
  bool found = dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) == 0;
  return found && number <= INT_MAX ? (int)number : 0;
}

const char *entry_path(names *store, Dwarf_Die *unit, const char *file) {
  if (!file || *file == '/')
    return file;
  bool is_new;
  symbols_frame *entry = names_entry(store, file, unit->addr, &is_new);
  if (is_new) {
    const char *folder = entry_text(unit, DW_AT_comp_dir);
    size_t length = folder ? strlen(folder) : 0;
    // A relative folder, as -ffile-prefix-map leaves it, may be in the file's name already.
    if (!folder || (strncmp(file, folder, length) == 0 && file[length] == '/'))
      entry->file = file;
    else
      entry->file =
          names_format(store, "%s/%s", folder, strncmp(file, "./", 2) == 0 ? file + 2 : file);
  }
  return entry->file;
}

// dwarf_decl_file() would miss file 0, which DWARF 5 allows and clang uses.
const char *entry_file(names *store, Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word index;
  Dwarf_Die unit;
  Dwarf_Half version;
  Dwarf_Files *files;
  if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &index) != 0 ||
      !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
      (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
    return NULL;
  return entry_path(store, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

Dwarf_Die entry_follow(Dwarf_Die entry, unsigned link) {
  Dwarf_Attribute attribute;
  Dwarf_Die next;
  for (int i = 0; i < MAX_LINKS && dwarf_formref_die(dwarf_attr(&entry, link, &attribute), &next);
       i++)
    entry = next;
  return entry;
}

Dwarf_Die entry_declaration(Dwarf_Die entry) {
  return entry_follow(entry_follow(entry, DW_AT_abstract_origin), DW_AT_specification);
}
