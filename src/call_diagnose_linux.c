// Asks the kernel whether it allows the fine timer. Runs on R's main thread.
#include "calls.h"

#include "record/clock.h"
#include "sampler/timers.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

// "allowed", or the kind of refusal. The event is closed long before it could fire.
SEXP call_try_fine_timer(void) {
  timers_event event = {0};
  int error = timers_start_fine(&event, (int)syscall(SYS_gettid), SIGURG, (int64_t)CLOCK_S * 3600);
  timers_stop_event(&event);
  switch (error) {
  case 0:
    return Rf_mkString("allowed");
  case EACCES:
    return Rf_mkString("denied");
  case EPERM:
    return Rf_mkString("filtered");
  case EMFILE:
  case ENFILE:
  case ENOMEM:
    return Rf_mkString("exhausted");
  default:
    return Rf_mkString("absent");
  }
}
