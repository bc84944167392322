// rules_aarch64 LIBRARY...: finds the frame at every instruction in two ways, from the unwind data
// and from the code, and compares them. An emulator delivers signals only between blocks of
// instructions, so sampling alone would never stop within a prologue or an epilogue.
#include "unwind/cfi.h"
#include "unwind/contents.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { BIAS = 1 << 30, MAX_INSTRUCTIONS = 40000, MAX_SHOWN = 10 };

static bool load(const char *path, module_row *module) {
  struct stat file;
  int fd = open(path, O_RDONLY);
  if (fd < 0 || fstat(fd, &file) != 0)
    return false;
  *module = (module_row){.bias = BIAS, .start = BIAS, .image_bytes = file.st_size};
  module->image = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  const Elf64_Ehdr *elf = (const Elf64_Ehdr *)module->image;
  const Elf64_Phdr *header = (const Elf64_Phdr *)(module->image + elf->e_phoff);
  for (int i = 0; i < elf->e_phnum; i++, header++) {
    if (header->p_type == PT_GNU_EH_FRAME)
      module->unwind_index = BIAS + header->p_vaddr;
    if (header->p_type != PT_LOAD)
      continue;
    module->segments[module->segment_count++] =
        (module_segment){header->p_vaddr, header->p_offset, header->p_filesz, header->p_flags};
    module->end = BIAS + header->p_vaddr + header->p_memsz;
  }
  return true;
}

// Unwind data may place a saved register in its slot while the register still holds it, or the
// reverse. Both are then right.
static bool same_slot(int32_t a, int32_t b) {
  return a == b || !a || !b;
}

static bool agree(const place_row *rule, arch_frame frame) {
  return (rule->base_register != ARCH_SP || rule->base_offset == frame.base_offset) &&
         same_slot(rule->return_offset, frame.return_offset) &&
         same_slot(rule->fp_offset, frame.fp_offset);
}

static bool check(const char *path) {
  module_row module;
  if (!load(path, &module))
    return false;
  long described = 0, unruled = 0, compared = 0, differing = 0, disproved = 0;
  for (uintptr_t at = module.start; at < module.end && described < MAX_INSTRUCTIONS; at += 4) {
    arch_code code = contents_at(&module, at, PF_X);
    place_row rule = {0};
    arch_frame frame;
    if (!code.at || !cfi_describe(&module, at, &rule))
      continue;
    described++;
    unruled += rule.kind == RULE_NONE;
    bool is_padding = memcmp(code.at, "\x1f\x20\x03\xd5", 4) == 0;
    if (rule.kind != RULE_PLAIN || is_padding || !arch_guess_frame(code, SIZE_MAX, &frame))
      continue;
    compared++;
    if (agree(&rule, frame))
      continue;
    disproved += arch_prove_frame(code, &frame);
    if (differing++ < MAX_SHOWN)
      printf("  %lx: the data says x%d%+d, lr %d, fp %d; the code, sp%+d, lr %d, fp %d\n",
             at - BIAS, rule.base_register, rule.base_offset, rule.return_offset, rule.fp_offset,
             frame.base_offset, frame.return_offset, frame.fp_offset);
  }
  printf("%s: %ld instructions, %ld with no rule; %ld traced, %ld differ, %ld of them by proof\n",
         path, described, unruled, compared, differing, disproved);
  // A trace can run on past a call that never returns, which is why it is only a guess.
  return !unruled && !disproved && 2 * compared > described && 100 * differing < compared;
}

int main(int count, char **arguments) {
  bool passed = cfi_init();
  for (int i = 1; i < count; i++)
    passed &= check(arguments[i]);
  return !passed;
}
