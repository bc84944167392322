// Walks the stack after every instruction of a program, and compares it with a shadow stack that
// is kept by watching the calls.
#include "check.h"
#include "unwind/loader.h"
#include "unwind/modules.h"
#include "unwind/places.h"
#include "unwind/walk.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_FRAMES = 128, TRAP_FLAG = 0x100, MAX_INSTRUCTION_BYTES = 15, WALKERS = 4 };

// The rarer a walker's turn, the more has changed in the stack that it would like to reuse.
static const unsigned strides[WALKERS] = {1, 7, 61, 211};
static walker walkers[WALKERS];

static struct { uintptr_t pc, slot; } shadow[MAX_FRAMES];
static uint32_t depth;
static arch_registers previous;
static volatile bool stepping;
static volatile struct { unsigned steps, gaps, reuses, in_signal, realigned; } seen;
static void (*in_handler)(void);

void set_trap_flag(void);
__asm__(".text\nset_trap_flag:\n pushf\n orq $0x100, (%rsp)\n popf\n ret\n");

static void push(uintptr_t pc, uintptr_t slot) {
  CHECK(depth < MAX_FRAMES);
  shadow[depth].pc = pc;
  shadow[depth++].slot = slot;
}

static void follow(arch_registers now) {
  while (shadow[depth - 1].slot < now.sp)
    depth--;
  uintptr_t top = *(const uintptr_t *)now.sp;
  if (now.sp == previous.sp - 8 && top - previous.pc - 1 < MAX_INSTRUCTION_BYTES && top != now.pc)
    push(top, now.sp);
  previous = now;
}

// Whether the walk is whole. With a gap, it must still be right as far as it goes.
static bool check_walk(const walker *w, uintptr_t pc) {
  bool whole = w->frames[0].place, right = whole ? w->count == depth + 1 : w->count <= depth + 2;
  for (uint32_t i = 0; right && i < w->count - !whole; i++) {
    const walk_frame *frame = &w->frames[w->count - 1 - i];
    const place_row *place = places_row(frame->place);
    right = frame->pc == (i ? shadow[depth - i].pc : pc) &&
            place_address(place) + place_is_return(place) == frame->pc;
    seen.in_signal += whole && place->kind == RULE_SIGNAL;
    seen.realigned += whole && place->kind == RULE_REALIGNED;
  }
  Dl_info in;
  if (!right && dladdr((void *)pc, &in))
    (void)fprintf(stderr, "%u frames for %u at %s+%#lx\n", w->count, depth + 1, in.dli_fname,
                  pc - (uintptr_t)in.dli_fbase);
  CHECK(right && w->count > 1);
  return whole;
}

static void on_step(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)info;
  if (!stepping) {
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    return;
  }
  arch_registers now = arch_interrupted(context);
  follow(now);
  for (size_t i = 0; i < WALKERS; i++) {
    if (seen.steps % strides[i])
      continue;
    walk_stack(&walkers[i], now, false);
    bool whole = check_walk(&walkers[i], now.pc);
    seen.gaps += i == 0 && !whole;
    seen.reuses += i == 0 && walkers[i].reused;
  }
  seen.steps++;
}

// The kernel clears the trap flag for a handler.
static void on_signal(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)info;
  push(arch_interrupted(context).pc, (uintptr_t)context);
  push((uintptr_t)__builtin_return_address(0), (uintptr_t)context - 8);
  set_trap_flag();
  in_handler();
}

__attribute__((noinline)) static void step_through(void (*program)(void)) {
  void *callers[MAX_FRAMES];
  depth = 0;
  for (int i = backtrace(callers, MAX_FRAMES); i-- > 1;)
    push((uintptr_t)callers[i], UINTPTR_MAX);
  seen.steps = seen.gaps = seen.reuses = seen.in_signal = seen.realigned = 0;
  stepping = true;
  set_trap_flag();
  program();
  stepping = false;
}

static void check_build(const char *name) {
  static walk_frame frames[WALKERS][2][MAX_FRAMES];
  static char trap_stack[1 << 17];
  loader_init();
  CHECK(recording_create(&recorded, NULL) && places_start());
  modules_start(0);
  for (size_t i = 0; i < WALKERS; i++) {
    walkers[i] = (walker){.frames = frames[i][0], .fresh = frames[i][1], .limit = MAX_FRAMES};
    walk_reset(&walkers[i], walk_stack_top(getpid()));
  }
  // On a stack of their own, the traps leave old return addresses lying about.
  CHECK(sigaltstack(&(stack_t){.ss_sp = trap_stack, .ss_size = sizeof trap_stack}, NULL) == 0);
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
  sigaction(SIGUSR1, &action, NULL);
  action = (struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&action.sa_mask);
  sigaction(SIGTRAP, &action, NULL);

  void *library = dlopen(check_fixture(name), RTLD_LAZY);
  CHECK(library);
  in_handler = (void (*)(void))dlsym(library, "calls_in_handler");
  void (*program)(void) = (void (*)(void))dlsym(library, "calls_run");
  // The loader's lazy binding keeps its frame in rbx, which a walk does not follow.
  step_through(program);
  unsigned binding_steps = seen.steps, binding_gaps = seen.gaps;
  step_through(program);
  printf("%s: %u gaps in %u steps; with lazy binding, %u in %u\n", name, seen.gaps, seen.steps,
         binding_gaps, binding_steps);
  CHECK(seen.steps > 5000 && binding_steps > seen.steps + 1000);
  CHECK(seen.in_signal > 100 && seen.reuses > seen.steps / 2);
  CHECK(seen.realigned > 100 || !strstr(name, "gcc"));
  CHECK(seen.gaps < seen.steps / 100);
}

#define TEST_BUILD(compiler, flags)                                                                \
  TEST(every_walk_is_right_with_##compiler##_##flags) {                                            \
    check_build("calls-" #compiler "-" #flags);                                                    \
  }

TEST_BUILD(gcc, O0)
TEST_BUILD(gcc, O2)
TEST_BUILD(gcc, fp)
TEST_BUILD(clang, O0)
TEST_BUILD(clang, O2)
TEST_BUILD(clang, fp)
