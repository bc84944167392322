// Runs the tests of one program, each in a new process and an empty folder. An argument picks one.
#include "check.h"

#include "record/clock.h"
#include "record/cold.h"

#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TESTS = 64, MAX_THREADS = 64, TIMEOUT_S = 120 };

static struct {
  const char *name;
  void (*run)(void);
} tests[MAX_TESTS];
static size_t test_count;
static char program_folder[PATH_MAX];

// The sampler asks R for one symbol, which it uses only once it has R's layout.
void *Rf_install(const char *name) {
  (void)name;
  return NULL;
}

void check_register(const char *name, void (*test)(void)) {
  CHECK(test_count < MAX_TESTS);
  tests[test_count].name = name;
  tests[test_count++].run = test;
}

void check_fail(const char *file, int line, const char *what) {
  (void)fprintf(stderr, "%s:%d: not true: %s\n", file, line, what);
  _exit(1);
}

void check_near(const char *file, int line, const char *what, double value, double wanted,
                double tolerance) {
  if (fabs(value - wanted) <= tolerance)
    return;
  (void)fprintf(stderr, "%s:%d: %s is %.17g, not within %g of %.17g\n", file, line, what, value,
                tolerance, wanted);
  _exit(1);
}

uint64_t check_random(uint64_t *state, uint64_t bound) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint64_t)((unsigned __int128)*state * bound >> 64);
}

const char *check_fixture(const char *name) {
  static char path[2 * PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/../fixtures/%s.so", program_folder, name);
  return path;
}

typedef struct {
  pthread_t thread;
  void (*work)(size_t);
  size_t number;
} job;

static void *run_job(void *argument) {
  job *j = argument;
  j->work(j->number);
  return NULL;
}

void check_threads(size_t count, void (*work)(size_t), void (*meanwhile)(void)) {
  job jobs[MAX_THREADS];
  CHECK(count <= MAX_THREADS);
  for (size_t i = 0; i < count; i++) {
    jobs[i] = (job){.work = work, .number = i};
    CHECK(pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]) == 0);
  }
  if (meanwhile)
    meanwhile();
  for (size_t i = 0; i < count; i++)
    pthread_join(jobs[i].thread, NULL);
}

static struct {
  _Atomic bool held, done;
  int64_t most_ns;
  void (*meanwhile)(void);
} hold;

static void hold_cold(size_t number) {
  (void)number;
  cold_before_fork();
  hold.held = true;
  for (int64_t end_ns = clock_now_ns() + hold.most_ns; !hold.done && clock_now_ns() < end_ns;)
    usleep(1000);
  cold_after_fork();
}

static void run_once_held(void) {
  while (!hold.held)
    sched_yield();
  hold.meanwhile();
  hold.done = true;
}

void check_with_cold_held(int64_t most_ns, void (*meanwhile)(void)) {
  hold.held = hold.done = false;
  hold.most_ns = most_ns;
  hold.meanwhile = meanwhile;
  check_threads(1, hold_cold, run_once_held);
}

// TSan holds a signal back until the next atomic operation, so the loop is made of them.
void check_burn(int64_t cpu_ns) {
  _Atomic unsigned turns = 0;
  for (int64_t end_ns = clock_cpu_ns(0) + cpu_ns; clock_cpu_ns(0) < end_ns;)
    while (++turns % 1024)
      ;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place) {
  (void)file, (void)kind, (void)place;
  return remove(path);
}

static bool passes(void (*test)(void)) {
  char folder[2 * PATH_MAX];
  (void)snprintf(folder, sizeof folder, "%s/scratch-XXXXXX", program_folder);
  CHECK(mkdtemp(folder) && fflush(stdout) == 0);
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    CHECK(chdir(folder) == 0);
    test();
    exit(0);
  }
  int status = 0;
  for (int64_t deadline_ns = clock_now_ns() + TIMEOUT_S * CLOCK_S;
       waitpid(child, &status, WNOHANG) != child; usleep(5000))
    if (clock_now_ns() > deadline_ns)
      kill(child, SIGKILL);
  if (WIFSIGNALED(status))
    (void)fprintf(stderr, "%s\n", strsignal(WTERMSIG(status)));
  else if (status)
    (void)fprintf(stderr, "exit status %d\n", WEXITSTATUS(status));
  nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
  return status == 0;
}

int main(int count, char **arguments) {
  CHECK(realpath(dirname(arguments[0]), program_folder));
  bool all_passed = true;
  for (size_t i = 0; i < test_count; i++) {
    if (count > 1 && strcmp(arguments[1], tests[i].name) != 0)
      continue;
    bool passed = passes(tests[i].run);
    printf("%s %s\n", passed ? "ok" : "FAILED", tests[i].name);
    all_passed &= passed;
  }
  return !all_passed;
}
