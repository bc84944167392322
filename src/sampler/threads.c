// Gives each thread a slot and timers. While sampling, slots are taken and freed only inside
// cold_run(): on the collector, in the main thread's handler, or on a thread that allocates.
#include "sampler/threads.h"

#include "record/clock.h"
#include "record/cold.h"
#include "record/pages.h"
#include "sampler/gate.h"
#include "sampler/proc.h"
#include "sampler/stack_room.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_TID = 1 << 22 }; // the kernel's PID_MAX_LIMIT

static struct {
  int signal, collector_tid;
  bool fine, started;
  uint32_t slot_count;
  _Atomic uint64_t scan, added;
  _Atomic uint16_t slot_of_tid[MAX_TID]; // from 1
  thread slots[THREADS_MAX_LIVE];
} * state;

static timers_event births; // the main thread's

thread *threads_find(int tid) {
  uint16_t slot = state->slot_of_tid[tid % MAX_TID];
  return slot ? &state->slots[slot - 1] : NULL;
}

threads_clocks threads_read_clocks(int tid) {
  int64_t user_ns = clock_read_ns(clock_of_thread(tid, CLOCK_USER_TICKS));
  int64_t both_ns = clock_read_ns(clock_of_thread(tid, CLOCK_USER_AND_SYSTEM_TICKS));
  return (threads_clocks){clock_cpu_ns(tid), user_ns, both_ns - user_ns};
}

static void arm(thread *t) {
  const run_row *run = recorded.run;
  t->tick_timer = -1;
  if (!stack_room_suffices(t->tid)) {
    recording_count_loss(LOSS_SMALL_STACK);
    return;
  }
  bool fine = state->fine && state->signal &&
              !timers_start_fine(&t->fine_timer, t->tid, state->signal, run_period_ns(run, true));
  threads_row(t)->fine = fine;
  // The kernel looks at the clock only at its ticks. To have them all, ask for far less than one.
  int64_t interval_ns = run->interval_ns > run->tick_ns ? run->interval_ns : CLOCK_US;
  t->tick_timer = state->signal ? timers_start_tick(t->tid, state->signal, interval_ns) : -1;
  if (t->tick_timer < 0 && clock_cpu_ns(t->tid) >= 0)
    recording_count_loss(LOSS_UNARMED);
  if (fine && t == state->slots)
    timers_watch_births(&births, t->tid, state->signal, t->fine_timer.signal_fd);
}

static void disarm(thread *t) {
  timers_stop_tick(t->tick_timer);
  t->tick_timer = -1;
  timers_stop_event(&t->fine_timer);
}

static void retire(thread *t) {
  (void)gate_is_open(); // orders the slot's reuse after its last handler, which left by the gate
  disarm(t);
  state->slot_of_tid[t->tid % MAX_TID] = 0;
  t->tid = 0;
}

static void add(void *tid_address) {
  int tid = *(int *)tid_address;
  threads_clocks clocks = threads_read_clocks(tid);
  if (threads_find(tid) || clocks.cpu_ns < 0)
    return;
  thread *t = state->slots;
  while (t < state->slots + state->slot_count && t->tid)
    t++;
  int64_t unarmed_ns = state->started ? clocks.cpu_ns : 0;
  thread_row row = {.tid = tid, .cpu_ns = unarmed_ns, .unarmed_ns = unarmed_ns};
  uint32_t id = t < state->slots + THREADS_MAX_LIVE ? table_append(&recorded.threads, &row, 1) : 0;
  if (!id) {
    recording_count_loss(LOSS_UNARMED);
    return;
  }
  state->slot_count += t == state->slots + state->slot_count;
  state->added++;
  t->tid = tid;
  t->row = id;
  t->start_cpu_ns = clocks.cpu_ns - unarmed_ns;
  t->start_ticked_ns = clocks.user_ns + clocks.system_ns;
  t->last_scan = state->scan;
  t->ready = false;
  t->last_tick = clocks;
  t->debt_ns = t->owed_ns[0] = t->owed_ns[1] = 0;
  state->slot_of_tid[tid % MAX_TID] = (uint16_t)(t - state->slots + 1);
  arm(t);
}

static void add_newborn(void *row) {
  for (int tid = 0; births.mapping && (tid = timers_next_birth(&births));) {
    add(&tid);
    if (threads_find(tid)) {
      *(uint32_t *)row = threads_find(tid)->row;
      return;
    }
  }
}

uint32_t threads_add_newborn(void) {
  uint32_t row = 0;
  cold_run(add_newborn, &row);
  return row;
}

bool threads_signals_birth(const thread *t, const siginfo_t *info) {
  return t == state->slots && info->si_code == POLL_IN && info->si_fd != t->fine_timer.signal_fd;
}

static void visit(int tid) {
  thread *t = threads_find(tid);
  if (t)
    t->last_scan = state->scan;
  else if (tid != state->collector_tid)
    cold_run(add, &tid);
}

thread *threads_adopt(int tid) {
  if (!threads_find(tid))
    visit(tid);
  return threads_find(tid);
}

// One at a time, since releasing a perf event is slow and handlers may want the cold path.
static void retire_one_ended(void *next_slot) {
  for (uint32_t *i = next_slot; *i < state->slot_count;) {
    thread *t = &state->slots[(*i)++];
    if (t->tid && t->last_scan != state->scan && clock_cpu_ns(t->tid) < 0) {
      retire(t);
      return;
    }
  }
  *(uint32_t *)next_slot = THREADS_MAX_LIVE;
}

bool threads_scan(void) {
  uint64_t added = state->added;
  state->scan++;
  if (!proc_visit_threads(visit))
    recording_count_loss(LOSS_NO_PROC);
  for (uint32_t next = 0; next < THREADS_MAX_LIVE && cold_run(retire_one_ended, &next);)
    ;
  return state->added != added;
}

static void rearm(void *signal) {
  state->signal = *(int *)signal;
  timers_stop_event(&births);
  for (thread *t = state->slots; t < state->slots + state->slot_count; t++)
    if (t->tid) {
      disarm(t);
      arm(t);
    }
}

void threads_rearm(int signal) {
  while (!cold_run(rearm, &signal))
    sched_yield();
}

bool threads_create(void) {
  births.mapping = NULL;
  state = pages_reserve(sizeof *state);
  return state != NULL;
}

bool threads_start(int signal, bool allow_fine, int collector_tid) {
  state->signal = signal;
  state->collector_tid = collector_tid;
  state->fine = allow_fine && recorded.run->interval_ns < recorded.run->tick_ns;
  visit((int)syscall(SYS_gettid));
  recorded.run->main_thread = state->slots[0].row;
  if (!recorded.run->main_thread || state->slots[0].tick_timer < 0)
    return false;
  state->fine = threads_row(state->slots)->fine;
  threads_scan();
  state->started = true;
  return true;
}

void threads_finish(void) {
  for (thread *t = state->slots; t < state->slots + state->slot_count; t++) {
    threads_clocks now = t->tid ? threads_read_clocks(t->tid) : (threads_clocks){.cpu_ns = -1};
    if (now.cpu_ns >= t->start_cpu_ns) {
      threads_row(t)->cpu_ns = now.cpu_ns - t->start_cpu_ns;
      threads_row(t)->ticked_ns = now.user_ns + now.system_ns - t->start_ticked_ns;
      threads_row(t)->final = true;
    }
  }
}

void threads_disarm(void) {
  for (uint32_t i = 0; state && i < state->slot_count; i++)
    if (state->slots[i].tid)
      disarm(&state->slots[i]);
  timers_stop_event(&births);
}

void threads_destroy(void) {
  for (uint32_t i = 0; state && i < state->slot_count; i++)
    capture_destroy(&state->slots[i].stack);
  pages_release(state, sizeof *state);
  state = NULL;
}
