// Keeps nprof out of the moments that TSan's runtime cannot bear. The linker sends the calls here.
#include "heap/library.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
int __real_pthread_join(pthread_t thread, void **result);
bool __real_library_redirect(const patches_library *library);

// The C library allocates on a new thread before TSan is ready for instrumented code there.
bool __wrap_library_redirect(const patches_library *library) {
  return strstr(library->dlpi_name, "/libc.so") || __real_library_redirect(library);
}

// Within pthread_join(), TSan runs a handler at once, even while it holds a lock of its own that
// the handler will need.
int __wrap_pthread_join(pthread_t thread, void **result) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int error = __real_pthread_join(thread, result);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return error;
}
// NOLINTEND(bugprone-reserved-identifier)
