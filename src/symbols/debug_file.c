// Finds the separate files that hold a library's debug data. Runs on R's main thread, under the
// guard.
#include "symbols/debug_file.h"

#include "base/hash.h"
#include "base/mapping.h"
#include "symbols/guard.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"
enum { MAX_BUILD_ID_BYTES = 64 };

// What the file must match: the build id where there is one, or else the debug link's checksum.
typedef struct {
  const unsigned char *id;
  size_t id_bytes;
  uint32_t crc;
} proof;

static uint32_t checksum(const binary *file) {
  uint32_t steps[256];
  for (uint32_t i = 0; i < 256; i++) {
    steps[i] = i;
    for (int bit = 0; bit < 8; bit++)
      steps[i] = (steps[i] >> 1) ^ (steps[i] & 1 ? 0xedb88320U : 0);
  }
  uint32_t crc = UINT32_MAX;
  for (size_t i = 0; i < file->bytes; i++)
    crc = steps[(crc ^ (unsigned char)file->start[i]) & 0xff] ^ (crc >> 8);
  return ~crc;
}

static bool matches(binary *file, const proof *wanted) {
  if (!wanted->id_bytes)
    return checksum(file) == wanted->crc && binary_begin(file);
  const void *id;
  return binary_begin(file) &&
         dwelf_elf_gnu_build_id(file->elf, &id) == (ssize_t)wanted->id_bytes &&
         memcmp(id, wanted->id, wanted->id_bytes) == 0;
}

// Adds what is at `path` to `state`. Returns its size if it is a regular file, or else 0.
static size_t observe(const char *path, uint64_t *state) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    status = (struct stat){0};
  uint64_t facts[] = {status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  *state = hash_word(*state, hash_bytes(facts, sizeof facts));
  return (size_t)status.st_size;
}

static bool try_path(debug_search *search, const char *path, const proof *wanted, binary *found) {
  if (!vec_append(&search->tried, path, 1, strlen(path) + 1))
    guard_abandon();
  if (observe(path, &search->state) == 0)
    return false;
  struct stat status;
  void *start = mapping_open(path, PROT_READ | PROT_WRITE, &status);
  if (!start) {
    search->state++; // so that the next profile tries again
    return false;
  }
  *found = (binary){.start = start, .bytes = status.st_size};
  // A stripped library can match too: a debug link may carry the library's own name.
  if (matches(found, wanted) &&
      (binary_section(found, ".debug_str") || binary_section(found, ".zdebug_str") ||
       binary_section(found, ".symtab"))) {
    if (!realpath(path, search->path))
      search->path[0] = '\0';
    return true;
  }
  binary_close(found);
  return false;
}

// Tries <root><the folder of search->path>/<folder><name>.
static bool try_near(debug_search *search, const char *root, const char *folder, const char *name,
                     const proof *wanted, binary *found) {
  const char *slash = strrchr(search->path, '/');
  char path[PATH_MAX];
  return slash &&
         snprintf(path, sizeof path, "%s%.*s/%s%s", root, (int)(slash - search->path), search->path,
                  folder, name) < (int)sizeof path &&
         try_path(search, path, wanted, found);
}

static bool try_build_id(debug_search *search, const proof *wanted, binary *found) {
  if (wanted->id_bytes < 2 || wanted->id_bytes > MAX_BUILD_ID_BYTES)
    return false;
  char hex[2 * MAX_BUILD_ID_BYTES + 1], path[PATH_MAX];
  for (size_t i = 0; i < wanted->id_bytes; i++)
    (void)snprintf(hex + 2 * i, 3, "%02x", wanted->id[i]);
  (void)snprintf(path, sizeof path, DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex, hex + 2);
  return try_path(search, path, wanted, found);
}

// The client is loaded only now: it is optional, and brings libcurl with it.
static bool try_debuginfod(debug_search *search, const proof *wanted, binary *found) {
  const char *servers = getenv("DEBUGINFOD_URLS");
  if (!search->debuginfod || !servers || !*servers || !wanted->id_bytes)
    return false;
  void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE);
  if (!library)
    return false;
  void *(*begin)(void);
  int (*find)(void *client, const unsigned char *id, int id_bytes, char **path);
  void (*end)(void *client);
  *(void **)&begin = dlsym(library, "debuginfod_begin");
  *(void **)&find = dlsym(library, "debuginfod_find_debuginfo");
  *(void **)&end = dlsym(library, "debuginfod_end");
  dlclose(library);
  void *client = begin && find && end ? begin() : NULL;
  if (!client)
    return false;
  char *path = NULL;
  int descriptor = find(client, wanted->id, (int)wanted->id_bytes, &path);
  end(client);
  if (descriptor < 0)
    return false;
  close(descriptor);
  bool taken = try_path(search, path, wanted, found);
  free(path);
  return taken;
}

bool debug_file_find(debug_search *search, const binary *library, binary *found) {
  const void *id = NULL;
  ssize_t id_bytes = dwelf_elf_gnu_build_id(library->elf, &id);
  proof wanted = {id, id_bytes > 0 ? (size_t)id_bytes : 0, 0};
  if (try_build_id(search, &wanted, found))
    return true;
  const char *link = dwelf_elf_gnu_debuglink(library->elf, &wanted.crc);
  if (link && (try_near(search, "", "", link, &wanted, found) ||
               try_near(search, "", ".debug/", link, &wanted, found) ||
               try_near(search, DEBUG_ROOT, "", link, &wanted, found)))
    return true;
  return try_debuginfod(search, &wanted, found);
}

bool debug_file_find_shared(debug_search *search, const char *name, const void *build_id,
                            size_t id_bytes, binary *found) {
  proof wanted = {build_id, id_bytes, 0};
  return (*name == '/' ? try_path(search, name, &wanted, found)
                       : try_near(search, "", "", name, &wanted, found)) ||
         try_build_id(search, &wanted, found) || try_debuginfod(search, &wanted, found);
}

bool debug_file_changed(const debug_search *search) {
  uint64_t state = 0;
  const char *paths = search->tried.items;
  for (size_t at = 0; at < search->tried.count; at += strlen(paths + at) + 1)
    observe(paths + at, &state);
  return state != search->state;
}
