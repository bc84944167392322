// Finds each client's pointer through the ELF note that nprof.h leaves. On R's main thread.
#include "sampler/clients.h"

#include "record/segment.h"
#include "sampler/gate.h"
#include "sampler/regions.h"

#include <link.h>
#include <string.h>

// For a client that loads during a profile.
__attribute__((visibility("default"))) const struct nprof_api_v1 *nprof_running_v1(void);

const struct nprof_api_v1 *nprof_running_v1(void) {
  return gate_is_open() ? &regions_api : NULL;
}

typedef struct {
  ElfW(Nhdr) header;
  char name[8];
  int32_t pointer_distance; // from this field
} client_note;

static bool lies_in(const struct dl_phdr_info *info, uintptr_t address, size_t bytes,
                    uint32_t flags) {
  const ElfW(Phdr) *segment = segment_holding(info, PT_LOAD, address, bytes);
  return segment && segment->p_flags & flags;
}

static int update_library(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  static const client_note wanted = {{sizeof "nprof", sizeof(int32_t), 1}, "nprof", 0};
  for (size_t i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
    uintptr_t notes = info->dlpi_addr + segment->p_vaddr;
    if (segment->p_type != PT_NOTE || segment->p_memsz < sizeof wanted ||
        !lies_in(info, notes, segment->p_memsz, PF_R))
      continue;
    const client_note *note = memmem((const void *)notes, segment->p_memsz - sizeof(int32_t),
                                     &wanted, offsetof(client_note, pointer_distance));
    uintptr_t pointer = note ? (uintptr_t)&note->pointer_distance + note->pointer_distance : 0;
    if (lies_in(info, pointer, sizeof(void *), PF_W))
      __atomic_store_n((const struct nprof_api_v1 **)pointer, nprof_running_v1(), __ATOMIC_RELAXED);
  }
  return 0;
}

void clients_update(void) {
  dl_iterate_phdr(update_library, NULL);
}
