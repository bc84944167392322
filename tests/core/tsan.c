// Within pthread_join(), TSan runs a handler at once, even while it holds a lock of its own that
// the handler will need. The linker sends the calls here.
#include <pthread.h>
#include <signal.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
int __real_pthread_join(pthread_t thread, void **result);

int __wrap_pthread_join(pthread_t thread, void **result) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int error = __real_pthread_join(thread, result);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return error;
}
// NOLINTEND(bugprone-reserved-identifier)
