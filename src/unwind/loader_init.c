// Finds the dynamic loader's count of loads. Takes the loader's lock, so never runs in the handler.
#include "unwind/loader.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <sys/auxv.h>

enum { MAX_CANDIDATES = 32 };

char loader_program_path[PATH_MAX];

static int read_count(struct dl_phdr_info *info, size_t size, void *count) {
  (void)size;
  *(unsigned long long *)count = info->dlpi_adds;
  return 1;
}

unsigned long long loader_locked_count(void) {
  unsigned long long count = 0;
  dl_iterate_phdr(read_count, &count);
  return count;
}

// dl_iterate_phdr() gives the count, but takes a lock. Its home is the one word of the loader's
// state that agrees with it both before and after a small library has come and gone.
void loader_init(void) {
  if (!realpath((const char *)getauxval(AT_EXECFN), loader_program_path))
    loader_program_path[0] = 0;

  const unsigned long long *state = dlsym(RTLD_DEFAULT, "_rtld_global");
  Dl_info info;
  void *symbol = NULL;
  if (!state || !dladdr1(state, &info, &symbol, RTLD_DL_SYMENT) || !symbol)
    return;

  const volatile unsigned long long *candidates[MAX_CANDIDATES];
  size_t count = 0;
  unsigned long long before = loader_locked_count();
  for (size_t i = 0; i < ((ElfW(Sym) *)symbol)->st_size / sizeof *state; i++)
    if (state[i] == before && count < MAX_CANDIDATES)
      candidates[count++] = &state[i];

  void *library = dlopen(LIBBROKENLOCALE_SO, RTLD_LAZY | RTLD_LOCAL);
  if (library)
    dlclose(library);
  unsigned long long after = loader_locked_count();
  size_t matches = 0;
  for (size_t i = 0; i < count; i++)
    if (*candidates[i] == after) {
      loader_load_count = candidates[i];
      matches++;
    }
  if (matches != 1)
    loader_load_count = NULL;
}
