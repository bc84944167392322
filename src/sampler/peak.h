// What each stack has allocated, and held when the total was highest. For the collector.
#ifndef NPROF_SAMPLER_PEAK_H
#define NPROF_SAMPLER_PEAK_H

#include <stdbool.h>
#include <stdint.h>

enum { PEAK_MAX_BLOCKS = 1 << 22 };

bool peak_create(void);
void peak_destroy(void);

// Block 0 is one whose end will not be seen, so nobody holds it.
void peak_allocate(uint32_t block, uint32_t stack, uint64_t bytes);
void peak_free(uint32_t block);

#endif
