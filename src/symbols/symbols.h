// Names, source lines and inlined frames for addresses in one ELF file. Runs on R's main thread,
// after sampling has stopped. Addresses are the file's own, before the load bias is added.
#ifndef NPROF_SYMBOLS_SYMBOLS_H
#define NPROF_SYMBOLS_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SYMBOLS_MAX_FRAMES = 256 };

typedef struct symbols symbols;

typedef struct {
  const char *path;  // where the file was; it may be gone. Used to find separate debug files.
  uint64_t identity; // differs whenever the contents do
  void *image;       // a private, writable mmap() of the whole file. A library whose file is lost
  size_t bytes;      //   comes as its loaded segments at their file offsets, with no sections.
  uint64_t bias;     // for such an image, what the loader added to its dynamic section's addresses
} symbols_file;

// Strings are NULL, and lines 0, where unknown. Strings live until symbols_trim().
typedef struct {
  const char *name;       // what users call the function: no template or argument lists
  const char *symbol;     // its full demangled name
  const char *defined_in; // the file that defines it, absolute where the debug data allows
  const char *file;       // the file and line executing in this frame
  int defined_at, line;
  bool inlined;
} symbols_frame;

typedef struct {
  bool names;       // it has a full symbol table, not only its exports
  bool lines;       // some address resolved since it was opened had a line
  bool unoptimised; // and some such address was compiled at -O0
} symbols_quality;

// The file as an earlier profile opened it, or NULL.
symbols *symbols_cached(uint64_t identity, bool debuginfod);
// Takes over file->image, also on failure. The result belongs to the cache; NULL if the file is not
// ELF or memory ran out. The network is used only with `debuginfod`, and DEBUGINFOD_URLS set.
symbols *symbols_open(const symbols_file *file, bool debuginfod);
// Writes the frames at `address`, outermost first, and returns how many: at least one, whose name
// may be NULL. For a return address, pass an address inside the call instruction. `function_start`
// is where the unwind data says the function starts, or 0.
size_t symbols_resolve(symbols *file, uint64_t address, uint64_t function_start,
                       symbols_frame frames[SYMBOLS_MAX_FRAMES]);
symbols_quality symbols_describe(const symbols *file);
// Closes all but the `keep` most recently used files.
void symbols_trim(size_t keep);

#endif
