// Reads the dynamic loader's list and its count of loads. Safe in the handler.
#include "unwind/loader.h"

#include "record/pages.h"

#include <link.h>
#include <linux/limits.h>
#include <sys/auxv.h>

enum { MAX_LIBRARIES = 4096 };

const volatile unsigned long long *loader_load_count;

bool loader_visit_since(uint64_t generation, loader_visitor *visit) {
  static struct link_map list[MAX_LIBRARIES];
  const volatile struct r_debug *debug = &_r_debug;
  bool consistent = debug->r_state == RT_CONSISTENT;
  size_t count = 0;
  for (struct link_map *next = debug->r_map; next && count < MAX_LIBRARIES;
       next = list[count++].l_next)
    if (!pages_peek(&list[count], (uintptr_t)next, sizeof *list))
      return false;
  consistent = consistent && debug->r_state == RT_CONSISTENT;

  // New libraries join at the end.
  uint64_t added = loader_load_count ? loader_generation() - generation : count;
  for (size_t i = added < count ? count - added : 0; i < count; i++) {
    char path[PATH_MAX];
    if (i == 0)
      visit(loader_program_path, list[i].l_addr, getauxval(AT_PHDR) & -(uintptr_t)PAGES_MIN_BYTES);
    else if (pages_peek_string(path, (uintptr_t)list[i].l_name, sizeof path))
      visit(path, list[i].l_addr, list[i].l_addr);
  }
  return consistent;
}
