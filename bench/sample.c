// Measures what profilers take from the thread that they sample.
#define _GNU_SOURCE 1
#include <Rinternals.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static double read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// CPU seconds of every thread but this one.
SEXP others_cpu(void) {
  double own = read_clock(CLOCK_THREAD_CPUTIME_ID);
  return Rf_ScalarReal(read_clock(CLOCK_PROCESS_CPUTIME_ID) - own);
}

// Watches the clock for a while, and returns the share of that time in which it could not: timer
// interrupts, signals and handlers. A pause of over 20 ms is another process's doing.
static void *watch_clock(void *seconds_then_share) {
  double *value = seconds_then_share, start = read_clock(CLOCK_MONOTONIC), lost = 0;
  double now = start;
  while (now < start + *value) {
    double last = now;
    now = read_clock(CLOCK_MONOTONIC);
    if (now - last > 0.5e-6 && now - last < 0.02)
      lost += now - last;
  }
  *value = lost / *value;
  return NULL;
}

SEXP lost_share(SEXP seconds, SEXP on_new_thread) {
  double value = Rf_asReal(seconds);
  pthread_t thread;
  if (!Rf_asLogical(on_new_thread))
    watch_clock(&value);
  else if (pthread_create(&thread, NULL, watch_clock, &value) == 0)
    pthread_join(thread, NULL);
  return Rf_ScalarReal(value);
}

// Sends this thread one signal, as the fine timer would, and returns the seconds that it took. The
// pause first keeps the rate near a real one's.
SEXP time_signal(SEXP number) {
  siginfo_t info = {.si_signo = Rf_asInteger(number), .si_code = POLL_IN};
  long pid = getpid();
  for (double end = read_clock(CLOCK_MONOTONIC) + 500e-6; read_clock(CLOCK_MONOTONIC) < end;)
    ;
  double start = read_clock(CLOCK_MONOTONIC);
  syscall(SYS_rt_tgsigqueueinfo, pid, pid, info.si_signo, &info);
  return Rf_ScalarReal(read_clock(CLOCK_MONOTONIC) - start);
}

static void do_nothing(int signal) {
  (void)signal;
}

static int empty_fd = -1;
static timer_t empty_timer;

// An empty handler on SIGUSR2, raised as nprof's is: by a perf event 1,000 times a second ("fine"),
// by the thread's CPU clock ("tick"), or not at all.
SEXP empty_start(SEXP timer) {
  signal(SIGUSR2, do_nothing);
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR2};
  struct timespec period = {.tv_nsec = 1000000};
  timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &empty_timer);
  if (strcmp(CHAR(Rf_asChar(timer)), "tick") == 0)
    timer_settime(empty_timer, 0, &(struct itimerspec){period, period}, NULL);
  if (strcmp(CHAR(Rf_asChar(timer)), "fine") != 0)
    return R_NilValue;
  struct perf_event_attr what = {.type = PERF_TYPE_SOFTWARE,
                                 .size = sizeof what,
                                 .config = PERF_COUNT_SW_TASK_CLOCK,
                                 .sample_period = period.tv_nsec,
                                 .exclude_kernel = 1};
  empty_fd = (int)syscall(SYS_perf_event_open, &what, 0, -1, -1, 0);
  fcntl(empty_fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, getpid()});
  fcntl(empty_fd, F_SETSIG, SIGUSR2);
  fcntl(empty_fd, F_SETFL, O_ASYNC);
  return R_NilValue;
}

SEXP empty_stop(void) {
  timer_delete(empty_timer);
  close(empty_fd);
  empty_fd = -1;
  return R_NilValue;
}

static void *gperftools(const char *name) {
  return dlsym(dlopen("libprofiler.so", RTLD_NOW), name);
}

SEXP gperftools_start(SEXP path) {
  ((int (*)(const char *))gperftools("ProfilerStart"))(CHAR(Rf_asChar(path)));
  return R_NilValue;
}

// Returns the number of samples.
SEXP gperftools_stop(void) {
  struct {
    int enabled;
    time_t started;
    char path[1024];
    int samples;
  } state;
  ((void (*)(void *))gperftools("ProfilerGetCurrentState"))(&state);
  ((void (*)(void))gperftools("ProfilerStop"))();
  return Rf_ScalarInteger(state.samples);
}

static void *sleep_for_ever(void *unused) {
  for (;;)
    pause();
  return unused;
}

SEXP add_idle_threads(SEXP count) {
  pthread_t thread;
  for (int i = Rf_asInteger(count); i > 0; i--)
    pthread_create(&thread, NULL, sleep_for_ever, NULL);
  return R_NilValue;
}
