// Finds the slots through which a library calls the allocator, and points them at the hooks. Runs
// with the loader's list locked.
#include "heap/library.h"

#include "arch/slots.h"
#include "heap/hooks.h"
#include "record/segment.h"

#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { MAX_IMPORTS = 64 };

typedef struct {
  const hook *hook;
  uintptr_t slot, own_definition;
  bool gives_address;
} import;

static bool holds(const patches_library *library, uintptr_t address) {
  return segment_holding(library, PT_LOAD, address, 1) != NULL;
}

static uintptr_t dynamic_value(const patches_library *library, int64_t tag) {
  for (const Elf64_Phdr *s = library->dlpi_phdr; s < library->dlpi_phdr + library->dlpi_phnum; s++)
    if (s->p_type == PT_DYNAMIC)
      for (const Elf64_Dyn *d = (const Elf64_Dyn *)(library->dlpi_addr + s->p_vaddr); d->d_tag; d++)
        if (d->d_tag == tag)
          return d->d_un.d_val;
  return 0;
}

// The loader adds the bias only where the dynamic section is writable.
static const void *dynamic_table(const patches_library *library, int64_t tag) {
  uintptr_t value = dynamic_value(library, tag);
  return (const void *)(!value || holds(library, value) ? value : value + library->dlpi_addr);
}

static size_t list_imports(const patches_library *library, import *imports) {
  static const int64_t tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  const Elf64_Sym *symbols = dynamic_table(library, DT_SYMTAB);
  const char *names = dynamic_table(library, DT_STRTAB);
  size_t count = 0;
  for (size_t t = 0; t < 2 && symbols && names; t++) {
    const Elf64_Rela *table = dynamic_table(library, tables[t][0]);
    size_t rows = table ? dynamic_value(library, tables[t][1]) / sizeof *table : 0;
    for (size_t i = t ? dynamic_value(library, DT_RELACOUNT) : 0; i < rows; i++) {
      uint32_t type = ELF64_R_TYPE(table[i].r_info);
      if (type != slots_call_type && type != slots_address_type)
        continue;
      const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
      const hook *h = hooks_find(names + symbol->st_name);
      // A value for an undefined symbol makes this very stub the function's address, and the hook's
      // target.
      if (h && count < MAX_IMPORTS && (symbol->st_shndx != SHN_UNDEF || !symbol->st_value))
        imports[count++] =
            (import){h, library->dlpi_addr + table[i].r_offset,
                     library->dlpi_addr + symbol->st_value, type == slots_address_type};
    }
  }
  return count;
}

typedef struct {
  const patches_library *library;
  size_t segment; // the next to search
  slots_search search;
} use_cursor;

static bool next_use(use_cursor *c, slots_use *use) {
  while (!c->search.start || !slots_next_use(&c->search, use)) {
    if (c->segment == c->library->dlpi_phnum)
      return false;
    const Elf64_Phdr *s = &c->library->dlpi_phdr[c->segment++];
    bool is_code = s->p_type == PT_LOAD && s->p_flags & PF_X && s->p_flags & PF_R;
    const unsigned char *code = (const unsigned char *)(c->library->dlpi_addr + s->p_vaddr);
    c->search = (slots_search){c->search.slot, code, is_code ? code : NULL, code + s->p_filesz};
  }
  return true;
}

static bool reads_address(const patches_library *library, uintptr_t slot) {
  use_cursor cursor = {library, 0, {.slot = slot}};
  for (slots_use use; next_use(&cursor, &use);)
    if (!use.is_call)
      return true;
  return false;
}

// A word that the library's code can reach and never uses: one of those that pad its last page.
// 0 if there are too few.
static uintptr_t spare_word(const patches_library *library, size_t number) {
  uintptr_t page_bytes = getpagesize(), end = 0;
  for (const Elf64_Phdr *s = library->dlpi_phdr; s < library->dlpi_phdr + library->dlpi_phnum; s++)
    if (s->p_type == PT_LOAD)
      end = s->p_flags & PF_W ? library->dlpi_addr + s->p_vaddr + s->p_memsz : 0;
  uintptr_t word = ((end + page_bytes - 1) & -page_bytes) - (number + 1) * sizeof word;
  return end && word >= end && !segment_holding(library, PT_GNU_RELRO, end - 1, 1) ? word : 0;
}

// The program may compare the address in this slot with one that it took earlier, so the slot stays
// as it is, and the instructions that call through it are turned to another.
static bool redirect_calls(const patches_library *library, const import *i, uintptr_t other_slot) {
  use_cursor cursor = {library, 0, {.slot = i->slot}};
  bool done = true;
  for (slots_use use; next_use(&cursor, &use);) {
    if (!use.is_call)
      continue;
    // It keeps its value after the stop, for a thread that is just then making the call.
    if (other_slot)
      *(void **)other_slot = i->hook->replacement;
    uint32_t distance = (uint32_t)(other_slot - use.distance_at - sizeof distance);
    done &= other_slot && use.distance_at &&
            patches_apply(library, use.distance_at, distance, sizeof distance);
  }
  return done;
}

static void *value_of(const import *i) {
  return __atomic_load_n((void **)i->slot, __ATOMIC_RELAXED);
}

// Until its first call, a slot points into the library's own stubs.
static bool is_unbound(const patches_library *library, const import *i) {
  uintptr_t value = (uintptr_t)value_of(i);
  return !i->gives_address && value != i->own_definition && holds(library, value);
}

static bool is_bound_to_target(const import *i) {
  return value_of(i) == *i->hook->target || value_of(i) == i->hook->replacement;
}

bool library_redirect(const patches_library *library) {
  // The hooks' own thread-local storage comes from the loader, and an allocator may call itself.
  if (holds(library, (uintptr_t)hooks) || holds(library, getauxval(AT_BASE)) ||
      holds(library, hooks_allocator))
    return true;
import imports[MAX_IMPORTS];
  size_t count = list_imports(library, imports), spare_words = 0;
  // With RTLD_DEEPBIND, it may have an allocator of its own.
  bool binds_globally = true;
  for (const import *i = imports; i < imports + count; i++)
    binds_globally &= i->hook->is_loader_call || is_unbound(library, i) || is_bound_to_target(i);

  // The C library takes these addresses, but compares none.
  bool is_libc = holds(library, (uintptr_t)gnu_get_libc_version()), done = true;
  for (const import *i = imports; i < imports + count; i++) {
    if (value_of(i) != *i->hook->target && !(binds_globally && is_unbound(library, i)))
      continue;
    if (i->gives_address && !is_libc && reads_address(library, i->slot))
      done &= redirect_calls(library, i, spare_word(library, spare_words++));
    else
      done &= patches_apply(library, i->slot, (uintptr_t)i->hook->replacement, sizeof(void *));
  }
  return done;
}
