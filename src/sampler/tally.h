// Exact totals for each stack, and a timeline that thins itself. For the collector.
#ifndef NPROF_SAMPLER_TALLY_H
#define NPROF_SAMPLER_TALLY_H

#include "sampler/ring.h"

void tally_start(void);
void tally_add(const sample *s, uint32_t node, uint32_t anchor);

#endif
