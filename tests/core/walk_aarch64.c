// Walks from ARCH_CALLER(), and from a blocked thread of which only sp and pc are known, and
// compares each with a walk from all the registers. An emulator's /proc describes the emulator, so
// a signal stands in for it.
#include "unwind/loader.h"
#include "unwind/modules.h"
#include "unwind/places.h"
#include "unwind/walk.h"

#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { LIMIT = 64 };

typedef struct {
  walker w;
  walk_frame frames[LIMIT], fresh[LIMIT];
} stack;

static stack full, partial;
static int failures;

static void check(bool passed, const char *what) {
  printf("%s: %s\n", passed ? "ok" : "FAILED", what);
  failures += !passed;
}

static void walk(stack *s, arch_registers from, bool pc_is_return) {
  s->w = (walker){.frames = s->frames, .fresh = s->fresh, .limit = LIMIT};
  walk_reset(&s->w, walk_stack_top(getpid()));
  walk_stack(&s->w, from, pc_is_return);
}

// Whether both reached the root, and `partial` is the outer part of `full`.
static bool walks_agree(void) {
  bool same = full.w.revision && partial.w.revision && partial.w.count <= full.w.count;
  for (uint32_t i = 0; same && i < partial.w.count; i++)
    same = full.frames[i].pc == partial.frames[i].pc && full.frames[i].sp == partial.frames[i].sp;
  return same;
}

static void on_alarm(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)info;
  arch_registers all = arch_interrupted(context);
  walk(&full, all, false);
  walk(&partial, (arch_registers){all.pc, all.sp, 0, NULL}, false);
}

// Locals and saved registers put its frame record away from both ends of the frame.
__attribute__((noinline)) static void walk_from_caller(void) {
  volatile char locals[200] = {0};
  __asm__ volatile("" ::: "x19", "x20", "x21", "d8");
  (void)raise(SIGALRM);
  walk(&partial, ARCH_CALLER(), true);
  (void)locals[0];
}

// Its frame is found by the frame pointer, which a blocked thread's walk must first recover.
__attribute__((noinline)) static void under_alloca(void (*function)(void), size_t bytes) {
  void *room = alloca(bytes);
  function();
  __asm__ volatile("" ::"r"(room) : "memory");
}

static void in_select(void) {
  select(0, NULL, NULL, NULL, NULL);
  __asm__ volatile("");
}

static void in_leaf(void) {
  int word = 0;
  syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL);
}

int main(int count, char **arguments) {
  (void)arguments;
  loader_init();
  if (!recording_create(&recorded, NULL))
    return 1;
  modules_start((uintptr_t)main);
  struct sigaction action = {.sa_sigaction = on_alarm, .sa_flags = SA_SIGINFO};
  if (!places_start() || sigaction(SIGALRM, &action, NULL) != 0)
    return 1;

  under_alloca(walk_from_caller, count);
  check(walks_agree(), "ARCH_CALLER() gives the caller's registers");

  const struct itimerval soon = {.it_value.tv_usec = 200000};
  setitimer(ITIMER_REAL, &soon, NULL);
  under_alloca(in_select, count);
  check(walks_agree() && partial.w.count == full.w.count, "a wait in select() is whole");

  setitimer(ITIMER_REAL, &soon, NULL);
  under_alloca(in_leaf, count);
  check(full.w.revision && partial.w.count == 2 && !partial.frames[0].place &&
            partial.frames[1].pc == full.frames[full.w.count - 1].pc,
        "a wait in a leaf keeps the leaf, and marks the gap");
  return failures;
}
