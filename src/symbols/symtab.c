// ELF symbol tables. Runs on R's main thread, under the guard.
#include "symbols/symtab.h"

#include "symbols/ranges.h"

#include <string.h>
#include <strings.h>

static bool adopt(symtab *symbols, const Elf64_Sym *entries, size_t count, const char *strings,
                  size_t string_bytes) {
  if (!entries || !strings || string_bytes == 0 || strings[string_bytes - 1] != '\0')
    return false;
  *symbols = (symtab){
      .symbols = entries, .count = count, .strings = strings, .string_bytes = string_bytes};
  return true;
}

bool symtab_open_full(symtab *symbols, const binary *file) {
  const Elf64_Shdr *entries = binary_section(file, ".symtab");
  const Elf64_Shdr *text = entries ? elf64_getshdr(elf_getscn(file->elf, entries->sh_link)) : NULL;
  return text && text->sh_type == SHT_STRTAB &&
         adopt(symbols, binary_at(file, entries->sh_offset, entries->sh_size, 8),
               entries->sh_size / sizeof(Elf64_Sym),
               binary_at(file, text->sh_offset, text->sh_size, 1), text->sh_size);
}

// The dynamic section does not give the number of symbols, but either hash table implies it.
static size_t count_dynamic(const binary *file) {
  uint64_t address = binary_dynamic_address(file, DT_HASH);
  const uint32_t *header = address ? binary_loaded_at(file, address, 8, 4) : NULL;
  if (header)
    return header[1];

  address = binary_dynamic_address(file, DT_GNU_HASH);
  header = address ? binary_loaded_at(file, address, 16, 4) : NULL;
  if (!header)
    return 0;
  uint64_t bucket_count = header[0], first_hashed = header[1], bloom_words = header[2];
  address += 16 + 8 * bloom_words;
  const uint32_t *buckets = binary_loaded_at(file, address, 4 * bucket_count, 4);
  uint64_t last = 0;
  for (size_t i = 0; buckets && i < bucket_count; i++)
    last = buckets[i] > last ? buckets[i] : last;
  if (last < first_hashed)
    return first_hashed;
  // The last chain ends at the first odd entry.
  for (;; last++) {
    const uint32_t *entry =
        binary_loaded_at(file, address + 4 * (bucket_count + last - first_hashed), 4, 4);
    if (!entry || *entry & 1)
      return entry ? last + 1 : 0;
  }
}

void symtab_open_dynamic(symtab *symbols, const binary *file) {
  size_t count = count_dynamic(file), string_bytes = binary_dynamic(file, DT_STRSZ);
  uint64_t entries = binary_dynamic_address(file, DT_SYMTAB);
  uint64_t strings = binary_dynamic_address(file, DT_STRTAB);
  if (entries && strings)
    adopt(symbols, binary_loaded_at(file, entries, count * sizeof(Elf64_Sym), 8), count,
          binary_loaded_at(file, strings, string_bytes, 1), string_bytes);
}

void symtab_close(symtab *symbols) {
  vec_free(&symbols->ranges);
}

const char *symtab_name(const symtab *symbols, size_t index) {
  bool valid = index < symbols->count && symbols->symbols[index].st_name < symbols->string_bytes;
  return valid ? symbols->strings + symbols->symbols[index].st_name : "";
}

static void index_functions(symtab *symbols) {
  for (size_t i = 0; i < symbols->count; i++) {
    const Elf64_Sym *symbol = &symbols->symbols[i];
    int type = ELF64_ST_TYPE(symbol->st_info);
    // Hand-written assembly often leaves the type out. An indirect function's symbol covers its
    // resolver, which is not the function that it names.
    if ((type == STT_FUNC || type == STT_NOTYPE) && symbol->st_shndx != SHN_UNDEF &&
        symbol->st_shndx != SHN_ABS)
      ranges_add(&symbols->ranges, symbol->st_value,
                 symbol->st_value + (symbol->st_size ? symbol->st_size : 1), symbol);
  }
  ranges_sort(symbols->ranges.items, symbols->ranges.count);
  symbols->indexed = true;
}

static const char *name_of(const symtab *symbols, const Elf64_Sym *symbol) {
  return symtab_name(symbols, (size_t)(symbol - symbols->symbols));
}

// The innermost symbol wins, and among aliases the one that people call: `malloc`, not
// `__libc_malloc`; `free`, not `cfree`.
static bool is_better(const symtab *symbols, const Elf64_Sym *a, const Elf64_Sym *b) {
  if (a->st_size != b->st_size)
    return a->st_size < b->st_size;
  bool a_local = ELF64_ST_BIND(a->st_info) == STB_LOCAL;
  if (a_local != (ELF64_ST_BIND(b->st_info) == STB_LOCAL))
    return !a_local;
  const char *a_name = name_of(symbols, a), *b_name = name_of(symbols, b);
  if (strspn(a_name, "_") != strspn(b_name, "_"))
    return strspn(a_name, "_") < strspn(b_name, "_");
  if (strcspn(a_name, "@") != strcspn(b_name, "@"))
    return strcspn(a_name, "@") < strcspn(b_name, "@");
  return strcmp(a_name, b_name) < 0;
}

static const Elf64_Sym *best_at(const symtab *symbols, uint64_t address, bool sized) {
  const Elf64_Sym *best = NULL;
  const range *found = NULL;
  while ((found = ranges_find(symbols->ranges.items, symbols->ranges.count, address, found))) {
    const Elf64_Sym *symbol = found->owner;
    const char *name = name_of(symbols, symbol);
    // Arm's $x and $d, annobin's notes and .L labels mark places, not functions.
    bool marker = !*name || (ELF64_ST_TYPE(symbol->st_info) == STT_NOTYPE && strchr("$.", *name));
    if (!marker && sized == (symbol->st_size > 0) && (!best || is_better(symbols, symbol, best)))
      best = symbol;
  }
  return best;
}

const char *symtab_find(symtab *symbols, uint64_t address, uint64_t function_start) {
  if (!symbols->indexed)
    index_functions(symbols);
  const Elf64_Sym *best = best_at(symbols, address, true);
  if (!best && function_start)
    best = best_at(symbols, function_start, false);
  return best ? name_of(symbols, best) : NULL;
}

bool symtab_has(const symtab *symbols, const char *name, size_t length) {
  for (size_t i = 0; i < symbols->count; i++) {
    const char *other = symtab_name(symbols, i);
    if (*other == *name && strncmp(other, name, length) == 0 && other[length] == '\0')
      return true;
  }
  return false;
}

bool symtab_rules_out_fortran(const symtab *symbols) {
  bool listed = false;
  for (size_t i = 0; i < symbols->count; i++) {
    if (ELF64_ST_TYPE(symbols->symbols[i].st_info) != STT_FILE)
      continue;
    const char *name = symtab_name(symbols, i), *extension = strrchr(name, '.');
    if (extension && strncasecmp(extension, ".f", 2) == 0)
      return false;
    // The C runtime's own file is there whatever was compiled.
    listed |= extension && extension[1] == 'c' && strcmp(name, "crtstuff.c") != 0;
  }
  return listed;
}
