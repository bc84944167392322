// Keeps every loaded library's imports redirected for as long as the profile runs.
#ifndef NPROF_HEAP_IMPORTS_H
#define NPROF_HEAP_IMPORTS_H

// On R's main thread.
void imports_redirect(void);
void imports_restore(void);
// Redirects the libraries loaded since. It keeps errno. For any thread that could call the loader.
void imports_catch_up(void);

#endif
