// Maps, checks and copies the files behind modules. Safe in the handler.
#include "unwind/contents.h"

#include "arch/slots.h"
#include "base/mapping.h"
#include "record/clock.h"
#include "record/cold.h"
#include "record/pages.h"
#include "unwind/modules.h"

#include <elf.h>

enum {
  CHUNK_BYTES = 1 << 14,
  MAX_COPY_BYTES = 1 << 26,
  // A library newer than this may be under development, so checks and copies are worth their cost.
  FRESH_S = 3600
};

static uint64_t identity_of(const struct stat *file) {
  uint64_t fields[] = {file->st_dev, file->st_ino, file->st_size, file->st_mtim.tv_sec,
                       file->st_mtim.tv_nsec};
  return hash_bytes(fields, sizeof fields);
}

static bool is_fresh(const module_row *module) {
  return module->role == MODULE_OTHER &&
         clock_read_ns(CLOCK_REALTIME) / CLOCK_S - module->modified_s < FRESH_S;
}

static void *map_file(const char *path, struct stat *file) {
  void *image = mapping_open(path, PROT_READ, file);
  if (image)
    madvise(image, file->st_size, MADV_DONTFORK);
  return image;
}

// Compares up to `most_bytes` of each read-only segment.
static bool matches_memory(const module_row *module, uint64_t most_bytes) {
  for (uint32_t i = 0; i < module->segment_count; i++) {
    const module_segment *segment = &module->segments[i];
    if (segment->file_offset > module->image_bytes ||
        segment->bytes > module->image_bytes - segment->file_offset)
      return false;
    uint64_t end = segment->bytes < most_bytes ? segment->bytes : most_bytes;
    for (uint64_t at = 0; (segment->flags & (PF_R | PF_W)) == PF_R && at < end; at += CHUNK_BYTES) {
      char loaded[CHUNK_BYTES];
      size_t bytes = end - at < CHUNK_BYTES ? end - at : CHUNK_BYTES;
      if (!pages_peek(loaded, module->bias + segment->address + at, bytes) ||
          !slots_same_code(module->image, segment->file_offset + at, loaded, bytes))
        return false;
    }
  }
  return true;
}

static void close_image(module_row *module) {
  pages_release((void *)module->image, module->image_bytes);
  module->image = NULL;
  module->image_is_file = false;
}

static void copy_segments(module_row *module) {
  const module_segment *last = &module->segments[module->segment_count - 1];
  uint64_t bytes = (last->file_offset + last->bytes + PAGES_MIN_BYTES - 1) & -PAGES_MIN_BYTES;
  unsigned char *image = bytes <= MAX_COPY_BYTES ? pages_reserve(bytes) : NULL;
  if (!image)
    return;
  for (const module_segment *segment = module->segments; segment <= last; segment++)
    if (segment->file_offset <= bytes && segment->bytes <= bytes - segment->file_offset)
      pages_peek(image + segment->file_offset, module->bias + segment->address, segment->bytes);
  Elf64_Ehdr *header = (Elf64_Ehdr *)image;
  header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
  module->image = image;
  module->image_bytes = bytes;
  module->identity = hash_bytes(image, bytes);
}

void contents_open(module_row *module) {
  if (module->image_tried)
    return;
  module->image_tried = true;
  struct stat file;
  module->image = map_file(recording_text(&recorded, module->path), &file);
  if (module->image) {
    module->image_bytes = file.st_size;
    module->image_is_file = true;
    module->identity = identity_of(&file);
    module->inode = file.st_ino;
    module->modified_s = file.st_mtim.tv_sec;
    // Not every linker writes a build id, and two builds may differ in a single instruction.
    if (matches_memory(module, is_fresh(module) ? MAX_COPY_BYTES : MODULE_HEAD_BYTES))
      return;
    close_image(module);
  }
  copy_segments(module);
}

typedef enum { FILE_SAME, FILE_REPLACED, FILE_OVERWRITTEN } file_state;

static file_state state_in(const recording *r, const module_row *module) {
  struct stat file;
  if (stat(recording_text(r, module->path), &file) != 0 || file.st_ino != module->inode)
    return FILE_REPLACED;
  return identity_of(&file) == module->identity ? FILE_SAME : FILE_OVERWRITTEN;
}

static file_state state_of(const module_row *module) {
  return state_in(&recorded, module);
}

bool contents_match_file(const recording *r, const module_row *module) {
  return state_in(r, module) == FILE_SAME;
}

bool contents_is_loaded(const module_row *module) {
  if (!module->image)
    return true;
  file_state state = state_of(module);
  if (state == FILE_OVERWRITTEN && module->image_is_file)
    return false;
  return state == FILE_SAME || matches_memory(module, MAX_COPY_BYTES);
}

arch_code contents_at(const module_row *module, uintptr_t address, uint32_t flags) {
  for (uint32_t i = 0; module->image && i < module->segment_count; i++) {
    const module_segment *segment = &module->segments[i];
    uint64_t offset = address - module->bias - segment->address;
    if (offset < segment->bytes && (segment->flags & flags) == flags &&
        segment->file_offset <= module->image_bytes &&
        segment->bytes <= module->image_bytes - segment->file_offset)
      return (arch_code){module->image + segment->file_offset + offset, offset,
                         segment->bytes - offset};
  }
  return (arch_code){0};
}

static bool read_image(const module_row *module, uint64_t offset, void *to, size_t bytes) {
  if (offset > module->image_bytes || bytes > module->image_bytes - offset)
    return false;
  memcpy(to, module->image + offset, bytes);
  return true;
}

// OpenBLAS gives its aarch64 kernels no size. Each is all the code up to the next function.
static bool is_unsized_kernel(const module_row *module, const Elf64_Ehdr *header,
                              const Elf64_Sym *nearest, uintptr_t address) {
  Elf64_Shdr section;
  return header->e_machine == EM_AARCH64 && nearest->st_value && !nearest->st_size &&
         read_image(module, header->e_shoff + nearest->st_shndx * sizeof section, &section,
                    sizeof section) &&
         address - module->bias - section.sh_addr < section.sh_size;
}

uintptr_t contents_function_at(const module_row *module, uintptr_t address) {
  Elf64_Ehdr header;
  Elf64_Shdr section;
  Elf64_Sym symbol, nearest = {0};
  if (!module->image || !read_image(module, 0, &header, sizeof header))
    return 0;
  for (size_t i = 0; i < header.e_shnum; i++) {
    if (!read_image(module, header.e_shoff + i * sizeof section, &section, sizeof section) ||
        (section.sh_type != SHT_DYNSYM && section.sh_type != SHT_SYMTAB))
      continue;
    for (uint64_t at = 0;
         at < section.sh_size && read_image(module, section.sh_offset + at, &symbol, sizeof symbol);
         at += sizeof symbol) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_value > address - module->bias)
        continue;
      if (address - module->bias - symbol.st_value < symbol.st_size)
        return module->bias + symbol.st_value;
      if (symbol.st_value > nearest.st_value)
        nearest = symbol;
    }
  }
  return is_unsized_kernel(module, &header, &nearest, address) ? module->bias + nearest.st_value
                                                               : 0;
}

typedef struct {
  module_row *module;
  void *copy;
} replacement;

static void swap_in_copy(void *argument) {
  replacement *swap = argument;
  void *mapping = (void *)swap->module->image;
  swap->module->image = swap->copy;
  swap->module->image_is_file = false;
  swap->copy = mapping;
}

void contents_keep_sampled(void) {
  for (uint32_t id = 1; id < table_end(&recorded.modules); id++) {
    module_row *module = modules_row(id);
    if (!module->sampled || !module->image_is_file || module->image_bytes > MAX_COPY_BYTES ||
        !is_fresh(module) || state_of(module) != FILE_SAME)
      continue;
    replacement swap = {module, pages_reserve(module->image_bytes)};
    if (swap.copy && pages_peek(swap.copy, (uintptr_t)module->image, module->image_bytes) &&
        state_of(module) != FILE_OVERWRITTEN)
      cold_run(swap_in_copy, &swap);
    pages_release(swap.copy, module->image_bytes);
  }
}

void *contents_take(const recording *r, module_row *module) {
  void *image = NULL;
  if (r->foreign) {
    struct stat file;
    image = map_file(recording_text(r, module->path), &file);
    if (image &&
        (identity_of(&file) != module->identity || (uint64_t)file.st_size != module->image_bytes)) {
      pages_release(image, file.st_size);
      return NULL;
    }
  } else if (!module->image_is_file || state_of(module) != FILE_OVERWRITTEN) {
    image = (void *)module->image;
    module->image = NULL;
  }
  if (image && mprotect(image, module->image_bytes, PROT_READ | PROT_WRITE) != 0) {
    pages_release(image, module->image_bytes);
    return NULL;
  }
  // It goes into a cache, which a forked child inherits.
  if (image)
    madvise(image, module->image_bytes, MADV_DOFORK);
  return image;
}

void contents_close_all(void) {
  for (uint32_t id = 1; id < table_end(&recorded.modules); id++)
    close_image(modules_row(id));
}
