// Starts and ends a worker's recordings. Runs on R's main thread, but for workers_notice_end().
#include "control/workers.h"

#include "control/forks.h"
#include "record/clock.h"
#include "sampler/gate.h"
#include "sampler/signals.h"
#include "sampler/threads.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LOOK_INTERVAL_NS (100 * CLOCK_MS)

typedef struct {
  sampler_options options;
  int launcher;
  char directory[PATH_MAX]; // empty for no profile
} assignment;

// The other process's profile, and what this one's own profile asks of forks.
static assignment outer, for_forks;
static char folder[PATH_MAX];
static bool is_recording;
static pthread_t main_thread;

static void assign(assignment *to, const sampler_options *options, const char *directory,
                   int launcher) {
  main_thread = pthread_self();
  to->options = *options;
  to->launcher = launcher;
  (void)snprintf(to->directory, sizeof to->directory, "%s", directory ? directory : "");
}

// After a failure the folder stays, so that the profile reports this process as missing.
static const char *record(void) {
  int length =
      snprintf(folder, sizeof folder, "%s/%d-%d-XXXXXX", outer.directory, outer.launcher, getpid());
  if (!*outer.directory || length >= (int)sizeof folder || !mkdtemp(folder))
    return "the profile has ended";
  outer.options.directory = folder;
  is_recording = true;
  const char *failure = sampler_start(&outer.options);
  if (failure)
    is_recording = false;
  return failure;
}

static void stop(bool is_last) {
  if (!is_recording)
    return;
  sampler_stop(is_last);
  is_recording = false;
  sampler_discard();
}

const char *workers_start_own(const sampler_options *options, const char *directory) {
  stop(false);
  assign(&for_forks, options, directory, 0);
  return sampler_start(options);
}

const char *workers_join(const sampler_options *options, const char *directory, int launcher) {
  stop(true);
  assign(&outer, options, directory, launcher);
  frames_forget_inherited();
  return record();
}

const char *workers_resume(void) {
  return record() ? NULL : folder;
}

// As a destructor it covers quit(), the end of a script, and the unloading of this library.
__attribute__((destructor)) void workers_leave(void) {
  if (!pthread_equal(main_thread, pthread_self()))
    return;
  stop(true);
  *outer.directory = 0;
  forks_unwatch_exit();
}

bool workers_is_recording(void) {
  return is_recording;
}

void workers_after_fork(bool was_sampling) {
  if (was_sampling && !is_recording) {
    outer = for_forks;
    frames_inherit();
  }
  is_recording = false;
  int saved_errno = errno;
  if (was_sampling && *outer.directory && pthread_equal(main_thread, pthread_self()) &&
      forks_watch_exit(workers_leave))
    record();
  else
    *outer.directory = 0;
  errno = saved_errno;
}

bool workers_notice_end(void) {
  static int64_t next_look_ns;
  if (!is_recording || clock_now_ns() < next_look_ns)
    return false;
  next_look_ns = clock_now_ns() + LOOK_INTERVAL_NS;
  if (access(folder, F_OK) == 0 || errno != ENOENT)
    return false;
  gate_close();
  threads_disarm();
  signals_release();
  return true;
}
