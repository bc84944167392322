// Connects libraries that include nprof.h to the profiler. On R's main thread.
#ifndef NPROF_SAMPLER_CLIENTS_H
#define NPROF_SAMPLER_CLIENTS_H

// Points every loaded client at the table of functions if the gate is open, else at nothing.
void clients_update(void);

#endif
