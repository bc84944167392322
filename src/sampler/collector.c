// The collector's loop. It never calls malloc or R.
#include "sampler/collector.h"

#include "record/clock.h"
#include "sampler/anchors.h"
#include "sampler/handler.h"
#include "sampler/regions.h"
#include "sampler/signals.h"
#include "sampler/stack_room.h"
#include "sampler/tally.h"
#include "sampler/threads.h"
#include "sampler/waits.h"
#include "unwind/contents.h"
#include "unwind/modules.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHORTEST_PAUSE_NS CLOCK_MS
#define USUAL_PAUSE_NS (16 * CLOCK_MS)
// Waking is most of the collector's cost. After a long quiet spell it sleeps for longer, but never
// for over one part in QUIET_SHARE of the spell, which bounds what it can notice late.
#define LONGEST_PAUSE_NS (64 * CLOCK_MS)
enum { QUIET_SHARE = 16, MAX_QUIET_SAMPLES = 256 };
// Other threads must use this much before a look for new ones is worth while.
#define OTHERS_BUSY_NS (200 * CLOCK_US)
// The collector aims to take at most one part in so many of a processor; and far less in looking
// for threads, while none turn up.
enum { COLLECTOR_SHARE = 64, SCAN_SHARE = 500, STACK_BYTES = 1 << 19 };

typedef enum { ABSENT, STARTING, IDLE, WORKING, STOPPING } phase;

static _Atomic uint32_t current_phase;
static pthread_t collector;
static int collector_tid;
static bool (*has_ended)(void);
static int64_t own_cpu_ns;
static int64_t program_start_ns;

static void set_phase(phase next) {
  current_phase = next;
  syscall(SYS_futex, &current_phase, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static void pause_during(phase now, int64_t pause_ns) {
  struct timespec timeout = clock_timespec(pause_ns);
  syscall(SYS_futex, &current_phase, FUTEX_WAIT_PRIVATE, now, &timeout, NULL, 0);
}

static int64_t program_cpu_ns(void) {
  int64_t own_ns = current_phase == ABSENT ? own_cpu_ns : clock_cpu_ns(collector_tid);
  return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - own_ns;
}

void collector_count_time(void) {
  recorded.run->cpu_ns = program_cpu_ns() - program_start_ns;
  recorded.run->elapsed_ns = clock_now_ns() - recorded.run->started_ns;
}

unsigned collector_drain(void) {
  sample s;
  unsigned count = 0;
  for (uint32_t node = 0; ring_pop(&s, &node); count++) {
    if (s.kind == SAMPLE_BIRTH) {
      anchors_see_birth(s.thread, node);
      anchors_see_main(s.time_ns, s.fingerprint, node, false);
    } else if (s.thread == recorded.run->main_thread) {
      anchors_see_main(s.time_ns, s.fingerprint, node, false);
      tally_add(&s, node, 0);
    } else {
      anchors_add(&s, node);
    }
  }
  return count;
}

typedef struct {
  int64_t others_ns, not_before_ns;
} scan_state;

// True if it found any. A new thread matters only once it runs, so the process's clock comes first.
// Reading even that takes longer with each thread, idle or not.
static bool look_for_threads(scan_state *scan) {
  int64_t now_ns = clock_now_ns();
  if (now_ns < scan->not_before_ns)
    return false;
  int main_tid = TABLE_ROW(recorded.threads, thread_row, recorded.run->main_thread)->tid;
  int64_t before_ns = clock_cpu_ns(0), main_ns = clock_cpu_ns(main_tid);
  collector_count_time();
  int64_t others_ns = recorded.run->cpu_ns - main_ns;
  bool busy = others_ns - scan->others_ns >= OTHERS_BUSY_NS, found = busy && threads_scan();
  if (busy)
    scan->others_ns = others_ns;
  scan->not_before_ns = found ? 0 : now_ns + SCAN_SHARE * (clock_cpu_ns(0) - before_ns);
  return found;
}

static void keep_the_signal(void) {
  if (!signals_were_taken())
    return;
  int signal = signals_claim(handler_take_sample);
  threads_rearm(signal);
  if (!signal)
    recording_count_loss(LOSS_SIGNAL);
}

// With a table of descriptors to itself, this thread never takes a number that the program expects
// to be free, nor closes one that the program has closed and reused. Linux 5.9 has the call.
static void leave_descriptors_alone(void) {
  enum { CLOSE_RANGE = 436, UNSHARE = 2 };
  syscall(CLOSE_RANGE, 0, ~0U, UNSHARE);
}

static int64_t longest_pause_ns(int64_t quiet_ns) {
  // Another process reads a worker's tables, and expects them to be current.
  if (*recorded.nodes.path || quiet_ns < QUIET_SHARE * USUAL_PAUSE_NS)
    return USUAL_PAUSE_NS;
  return quiet_ns < QUIET_SHARE * LONGEST_PAUSE_NS ? quiet_ns / QUIET_SHARE : LONGEST_PAUSE_NS;
}

static void *run(void *unused) {
  prctl(PR_SET_NAME, "nprof");
  leave_descriptors_alone();
  collector_tid = (int)syscall(SYS_gettid);
  stack_room_learn(collector_tid);
  set_phase(IDLE);
  while (current_phase == IDLE)
    pause_during(IDLE, CLOCK_S);

  own_cpu_ns = clock_cpu_ns(0);
  scan_state scan = {INT64_MIN / 2, 0};
  for (int64_t pause_ns = SHORTEST_PAUSE_NS, quiet_ns = 0;;) {
    pause_during(WORKING, pause_ns);
    if (current_phase != WORKING || has_ended())
      break;
    int64_t woke_ns = clock_now_ns();
    bool crowded = collector_drain() > MAX_QUIET_SAMPLES;
    bool eventful = waits_poll();
    eventful |= look_for_threads(&scan);
    keep_the_signal();
    modules_refresh();
    contents_keep_sampled();
    regions_count_entries();
    recorded.run->current_ns = woke_ns;
    quiet_ns = eventful || crowded || waits_is_blocked() ? 0 : quiet_ns + pause_ns;
    pause_ns = eventful ? SHORTEST_PAUSE_NS : pause_ns + pause_ns / 4;
    int64_t used_ns = clock_cpu_ns(0);
    if (pause_ns < COLLECTOR_SHARE * (used_ns - own_cpu_ns))
      pause_ns = COLLECTOR_SHARE * (used_ns - own_cpu_ns);
    own_cpu_ns = used_ns;
    pause_ns = pause_ns < longest_pause_ns(quiet_ns) ? pause_ns : longest_pause_ns(quiet_ns);
  }
  own_cpu_ns = clock_cpu_ns(0);
  return unused;
}

int collector_create(bool (*ended)(void)) {
  has_ended = ended;
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0)
    return 0;
  // The thread inherits this mask, so none of the program's signals ever runs on it.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  current_phase = STARTING;
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  // The libraries' thread-local storage comes out of the stack, and may need the usual size.
  if (pthread_create(&collector, &attributes, run, NULL) != 0 &&
      pthread_create(&collector, NULL, run, NULL) != 0)
    current_phase = ABSENT;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  while (current_phase == STARTING)
    pause_during(STARTING, CLOCK_S);
  return current_phase == ABSENT ? 0 : collector_tid;
}

void collector_begin(void) {
  program_start_ns = program_cpu_ns();
  set_phase(WORKING);
}

void collector_stop(void) {
  if (current_phase == ABSENT)
    return;
  set_phase(STOPPING);
  pthread_join(collector, NULL);
  current_phase = ABSENT;
}
