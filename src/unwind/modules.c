// Registers libraries as the loader adds them, and retires those whose addresses they take. Safe
// in the handler.
#include "unwind/modules.h"

#include "record/cold.h"
#include "record/pages.h"
#include "unwind/contents.h"
#include "unwind/loader.h"

#include <elf.h>

static _Atomic uint64_t known_generation;
static _Atomic uint64_t revision;
static uintptr_t r_address;

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Only segments count. On aarch64 the kernel leaves a hole between the loader's, and may put the
// vdso in it.
static bool meets(const module_row *module, uintptr_t start, uintptr_t end) {
  for (uint32_t i = 0; start < module->end && i < module->segment_count; i++) {
    uintptr_t segment_start = module->bias + module->segments[i].address;
    if (segment_start < end && start < segment_start + module->segments[i].bytes)
      return true;
  }
  return false;
}

static bool holds(const module_row *module, uintptr_t address) {
  return address >= module->start && meets(module, address, address + 1);
}

static bool overlap(const module_row *a, const module_row *b) {
  return meets(a, b->start, b->end) && meets(b, a->start, a->end);
}

static module_role role_of(const module_row *module, const char *path) {
  static const struct {
    const char *prefix;
    module_role role;
  } known[] = {
      {"libc.so", MODULE_RUNTIME},    {"libc-2", MODULE_RUNTIME},    {"libm.so", MODULE_RUNTIME},
      {"libpthread", MODULE_RUNTIME}, {"libstdc++", MODULE_RUNTIME}, {"libc++", MODULE_RUNTIME},
      {"libgcc_s", MODULE_RUNTIME},   {"ld-linux", MODULE_RUNTIME},  {"linux-vdso", MODULE_RUNTIME},
      {"libgomp", MODULE_OPENMP},     {"libomp", MODULE_OPENMP},     {"libiomp", MODULE_OPENMP},
      {"libtbb", MODULE_TBB},         {"libopenblas", MODULE_BLAS},  {"libblas", MODULE_BLAS},
      {"libRblas", MODULE_BLAS},      {"methods.so", MODULE_R}};
  if (holds(module, r_address) || path == loader_program_path)
    return MODULE_R;
  if (holds(module, (uintptr_t)role_of))
    return MODULE_NPROF;
  const char *slash = strrchr(path, '/');
  for (size_t i = 0; i < sizeof known / sizeof *known; i++)
    if (starts_with(slash ? slash + 1 : path, known[i].prefix))
      return known[i].role;
  return MODULE_OTHER;
}

static bool read_headers(module_row *module, uintptr_t elf_header) {
  union {
    Elf64_Ehdr elf;
    char bytes[MODULE_HEAD_BYTES];
  } head;
  if (!pages_peek(&head, elf_header, sizeof head) || memcmp(head.bytes, ELFMAG, SELFMAG) != 0)
    return false;
  module->head_hash = hash_bytes(&head, sizeof head);
  module->start = UINTPTR_MAX;
  for (size_t i = 0; i < head.elf.e_phnum; i++) {
    Elf64_Phdr header;
    uint64_t offset = head.elf.e_phoff + i * sizeof header;
    if (offset <= sizeof head - sizeof header)
      memcpy(&header, head.bytes + offset, sizeof header);
    else if (!pages_peek(&header, elf_header + offset, sizeof header))
      return false;
    uintptr_t start = module->bias + header.p_vaddr;
    if (header.p_type == PT_GNU_EH_FRAME)
      module->unwind_index = start;
    if (header.p_type != PT_LOAD || module->segment_count == MODULE_MAX_SEGMENTS)
      continue;
    module->segments[module->segment_count++] =
        (module_segment){header.p_vaddr, header.p_offset, header.p_filesz, header.p_flags};
    if (start < module->start)
      module->start = start;
    if (start + header.p_memsz > module->end)
      module->end = start + header.p_memsz;
  }
  return module->start < module->end;
}

// Readers take no lock, so this is one store. Either key will do for them: a lookup of another
// address matches neither, and one of this address has first waited in modules_refresh().
__attribute__((no_sanitize("thread"))) static void retire_key(volatile uint64_t *key) {
  *key |= PLACE_RETIRED;
}

// Its places keep their rows for the samples that used them, under keys that nothing looks up.
static void retire(uint32_t id) {
  modules_row(id)->live = false;
  for (uint32_t i = 1; i < table_end(&recorded.places); i++) {
    place_row *place = TABLE_ROW(recorded.places, place_row, i);
    if (place->module == id)
      retire_key(&place->key);
  }
}

static void register_module(const char *path, uintptr_t bias, uintptr_t elf_header) {
  module_row found = {.bias = bias, .live = true};
  if (!read_headers(&found, elf_header))
    return;
  for (uint32_t id = 1; id < table_end(&recorded.modules); id++) {
    module_row *old = modules_row(id);
    if (!old->live || !overlap(old, &found))
      continue;
    if (old->bias == bias && old->head_hash == found.head_hash &&
        strcmp(recording_text(&recorded, old->path), path) == 0 && contents_is_loaded(old))
      return;
    retire(id);
  }
  revision++;
  found.path = recording_add_string(path);
  found.role = role_of(&found, path);
  found.changeable = !starts_with(path, "/lib") && !starts_with(path, "/usr/lib");
  uint32_t id = table_append(&recorded.modules, &found, 1);
  // The user's own library may be rebuilt or deleted before its first sample.
  if (id && found.changeable)
    contents_open(modules_row(id));
}

static void catch_up(void *unused) {
  (void)unused;
  uint64_t generation = loader_generation();
  if (generation != known_generation && loader_visit_since(known_generation, register_module))
    known_generation = generation;
}

void modules_start(uintptr_t address_in_r) {
  r_address = address_in_r;
  known_generation = 0;
  revision++;
}

uint64_t modules_refresh(void) {
  if (loader_generation() != known_generation && !cold_run(catch_up, NULL))
    return 0;
  return revision;
}

uint32_t modules_find(uintptr_t address) {
  for (uint32_t id = 1; id < table_end(&recorded.modules); id++)
    if (modules_row(id)->live && holds(modules_row(id), address))
      return id;
  return 0;
}
