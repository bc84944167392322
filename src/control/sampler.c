// Sets the parts of the sampler up and takes them down, in order. Runs on R's main thread.
#include "control/sampler.h"

#include "control/forks.h"
#include "control/workers.h"
#include "heap/heap.h"
#include "record/clock.h"
#include "record/cold.h"
#include "rstack/primitives.h"
#include "sampler/anchors.h"
#include "sampler/clients.h"
#include "sampler/collector.h"
#include "sampler/gate.h"
#include "sampler/handler.h"
#include "sampler/regions.h"
#include "sampler/signals.h"
#include "sampler/tally.h"
#include "sampler/threads.h"
#include "sampler/waits.h"
#include "unwind/contents.h"
#include "unwind/loader.h"
#include "unwind/modules.h"
#include "unwind/places.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool running;
// Another of the parent's threads may have held the loader's lock at the fork, and nothing in the
// child will ever release it. So a forked worker leaves the libraries as its parent set them.
static bool is_forked_worker;

static void update_libraries(void) {
  if (is_forked_worker)
    return;
  clients_update();
  if (!gate_is_open())
    heap_restore_libraries();
}

static void before_fork(void) {
  regions_before_fork();
  cold_before_fork();
}

// A child has no timers, no collector, and none of the sampler's memory. Only the handler remains.
static void after_fork_in_child(void) {
  cold_after_fork();
  gate_state = 0;
  regions_forget();
  recorded.run = NULL;
  signals_release();
  bool was_running = running;
  running = false;
  is_forked_worker = true;
  workers_after_fork(was_running);
  regions_inherit();
}

static void set_up_once(void) {
  static bool done;
  if (done)
    return;
  loader_init();
  forks_init();
  done = pthread_atfork(before_fork, cold_after_fork, after_fork_in_child) == 0;
}

static void describe_run(int64_t interval_ns) {
  struct timespec tick = {0};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  run_row *run = recorded.run;
  run->pid = getpid();
  run->interval_ns = interval_ns;
  run->tick_ns = tick.tv_nsec > CLOCK_MS ? tick.tv_nsec : CLOCK_MS;
  run->started_ns = clock_now_ns();
  run->started_epoch_ns = clock_read_ns(CLOCK_REALTIME);
}

// The first walk makes libunwind initialise itself, and fills the cache for R's outer frames.
__attribute__((noinline)) static bool warm_up(uintptr_t stack_top) {
  capture trial = {0};
  if (!capture_reset(&trial, false, stack_top, 0))
    return false;
  capture_stack(&trial, ARCH_CALLER(), CAPTURE_CALLED);
  capture_destroy(&trial);
  return true;
}

// The collector has stopped.
static void take_down(int64_t end_ns, int64_t main_cpu_ns) {
  threads_disarm();
  signals_release();
  collector_drain();
  waits_stop(end_ns, main_cpu_ns);
  anchors_stop();
  update_libraries();
  heap_stop();
  threads_destroy();
  ring_destroy();
}

static const char *start(const sampler_options *options) {
  static const char no_memory[] = "there is not enough memory, or disk for a worker's files";
  int tid = (int)syscall(SYS_gettid);
  uintptr_t stack_top = walk_stack_top(tid);
  if (!recording_create(&recorded, options->directory)) {
    recording_destroy(&recorded);
    return no_memory;
  }
  modules_start(layout.evaluator);
  primitives_start();
  if (options->directory)
    frames_start_inherited(stack_top);
  else
    frames_start(stack_top);
  regions_start();
  tally_start();
  if (!places_start() || !warm_up(stack_top) || !ring_create())
    return no_memory;

  const char *failure = NULL;
  int signal = signals_claim(handler_take_sample),
      collector_tid = collector_create(workers_notice_end);
  describe_run(options->interval_ns);
  // Each is called, so that none keeps a pointer from before a fork.
  bool has_memory = anchors_start();
  has_memory &= threads_create();
  has_memory &= waits_create(tid, stack_top);
  has_memory &= !options->memory || heap_start();
  if (!has_memory)
    failure = no_memory;
  else if (!signal)
    failure = "SIGURG, SIGSTKFLT, SIGPWR and SIGVTALRM are all in use, and it needs one of them";
  else if (!collector_tid)
    failure = "it could not create a thread (see `ulimit -u` and `ulimit -v`)";
  else if (!threads_start(signal, options->allow_fine, collector_tid))
    failure = "it could not create a timer (see `ulimit -i` and `ulimit -v`)";
  // Opening the first perf event on a machine takes many milliseconds, which are not the program's.
  describe_run(options->interval_ns);
  if (failure) {
    collector_stop();
    take_down(0, 0);
  }
  return failure;
}

const char *sampler_start(const sampler_options *options) {
  set_up_once();
  is_forked_worker = is_forked_worker && options->directory;
  sampler_discard();
  const char *failure = start(options);
  if (failure) {
    sampler_discard();
    return failure;
  }
  running = true;
  waits_begin();
  gate_open();
  update_libraries();
  collector_begin();
  return NULL;
}

bool sampler_is_running(void) {
  return running;
}

void sampler_stop(bool is_last) {
  if (!running)
    return;
  int64_t end_ns = clock_now_ns(), main_cpu_ns = clock_cpu_ns(0);
  gate_close();
  collector_stop();
  threads_finish();
  collector_count_time();
  take_down(end_ns, main_cpu_ns);
  regions_stop();
  modules_refresh();
  recorded.run->elapsed_ns = end_ns - recorded.run->started_ns;
  recorded.run->stopped = is_last;
  recorded.run->current_ns = INT64_MAX;
  running = false;
}

void sampler_discard(void) {
  if (!recorded.run || running)
    return;
  contents_close_all();
  recording_destroy(&recorded);
}
