// A module's contents, kept apart from the loader's copy, so that they can still be read when the
// library has been unloaded, deleted or rebuilt. Safe in the handler, inside cold_run().
#ifndef NPROF_UNWIND_CONTENTS_H
#define NPROF_UNWIND_CONTENTS_H

#include "arch/arch.h"
#include "record/recording.h"

// Maps the module's file if that is still what was loaded, else copies the loaded segments.
void contents_open(module_row *module);
// Whether what is now at the module's addresses is this image.
bool contents_is_loaded(const module_row *module);
// Whether the file at its path is still the one that was loaded.
bool contents_match_file(const recording *r, const module_row *module);
// The bytes at a run-time address, in a segment with all of `flags` (PF_X, or 0); `at` may be NULL.
arch_code contents_at(const module_row *module, uintptr_t address, uint32_t flags);
// The start of the function symbol that covers an address, or 0.
uintptr_t contents_function_at(const module_row *module, uintptr_t address);

// Replaces the mappings of sampled, freshly built libraries by copies, in case a file is
// overwritten in place. For the collector, outside cold_run().
void contents_keep_sampled(void);

// After the stop: hands the caller a writable mapping of the module's contents, or NULL.
void *contents_take(const recording *r, module_row *module);
void contents_close_all(void);

#endif
