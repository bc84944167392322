// Changes to loaded libraries, and their undoing. Runs with the loader's list locked.
#ifndef NPROF_HEAP_PATCHES_H
#define NPROF_HEAP_PATCHES_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct dl_phdr_info patches_library;

// Stores a word, or the four bytes of a call's distance, whatever the page's protection. False if
// that was refused.
bool patches_apply(const patches_library *library, uintptr_t address, uint64_t value, size_t bytes);
// Undoes those that the library still has.
void patches_undo(const patches_library *library);
void patches_forget(void);

#endif
