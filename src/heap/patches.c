// Writes into libraries, and keeps what was there. Runs with the loader's list locked.
#include "heap/patches.h"

#include "arch/slots.h"
#include "base/vec.h"
#include "record/segment.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  uintptr_t address, library;
  uint64_t before, after;
  size_t bytes;
} patch;

// A forked child inherits these, along with the patched pages.
static vec patches;

// What the loader left the page with; 0 if the address is not the library's.
static int protection(const patches_library *library, uintptr_t address, uintptr_t page_bytes) {
  const Elf64_Phdr *load = segment_holding(library, PT_LOAD, address, 1);
  // Only whole pages are made read-only after relocation.
  if (!load || segment_holding(library, PT_GNU_RELRO, address | (page_bytes - 1), 1))
    return load ? PROT_READ : 0;
  return PROT_READ | (load->p_flags & PF_W ? PROT_WRITE : 0) |
         (load->p_flags & PF_X ? PROT_EXEC : 0);
}

// Each size is one instruction, which memcpy does not promise.
__attribute__((no_sanitize("address", "thread", "undefined"))) static bool
write_at(const patches_library *library, uintptr_t address, uint64_t value, size_t bytes) {
  uintptr_t page_bytes = getpagesize(), page = address & -page_bytes;
  size_t span = address + bytes - page;
  int usual = protection(library, address, page_bytes);
  if (!(usual & PROT_WRITE) && mprotect((void *)page, span, usual | PROT_WRITE) != 0)
    return false;
  if (bytes == sizeof(uint64_t))
    __atomic_store_n((uint64_t *)address, value, __ATOMIC_RELEASE);
  else if (bytes == sizeof(uint32_t))
    *(volatile uint32_t *)address = (uint32_t)value;
  else
    *(volatile uint16_t *)address = (uint16_t)value;
  if (!(usual & PROT_WRITE))
    mprotect((void *)page, span, usual);
  return true;
}

// Across two cache lines, a running thread could fetch half of the change, so it is held at the
// instruction meanwhile. Each mprotect interrupts the other processors, which orders the steps.
static bool store(const patches_library *library, const patch *p, uint64_t value) {
  enum { CACHE_LINE_BYTES = 64 };
  if (p->address % CACHE_LINE_BYTES + p->bytes <= CACHE_LINE_BYTES)
    return write_at(library, p->address, value, p->bytes);
  uint16_t opcode = 0;
  uintptr_t start = p->address - sizeof opcode;
  memcpy(&opcode, (const void *)start, sizeof opcode);
  if (!write_at(library, start, slots_jump_to_self, sizeof opcode))
    return false;
  bool stored = write_at(library, p->address, value, p->bytes);
  return write_at(library, start, opcode, sizeof opcode) && stored;
}

static uint64_t load(const patch *p) {
  uint64_t value = 0;
  memcpy(&value, (const void *)p->address, p->bytes);
  return value;
}

bool patches_apply(const patches_library *library, uintptr_t address, uint64_t value,
                   size_t bytes) {
  patch p = {.address = address, .library = library->dlpi_addr, .after = value, .bytes = bytes};
  p.before = load(&p);
  // One at the same address was of a library that has gone.
  size_t i = 0;
  while (i < patches.count && VEC_AT(patches, patch, i).address != address)
    i++;
  if (i < patches.count)
    VEC_AT(patches, patch, i) = p;
  return (i < patches.count || vec_append(&patches, &p, sizeof p, 1)) && store(library, &p, value);
}

void patches_undo(const patches_library *library) {
  for (size_t i = 0; i < patches.count; i++) {
    const patch *p = &VEC_AT(patches, patch, i);
    if (p->library == library->dlpi_addr && segment_holding(library, PT_LOAD, p->address, 1) &&
        load(p) == p->after)
      store(library, p, p->before);
  }
}

void patches_forget(void) {
  vec_free(&patches);
}
