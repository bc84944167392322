// Reads /proc/self/task, with no call to malloc. Runs on the collector or on R's main thread.
#include "sampler/proc.h"

#include "record/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LINE_BYTES = 512 };

bool proc_visit_threads(void (*visit)(int tid)) {
  int fd = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0)
    return false;
  _Alignas(struct dirent64) char entries[1 << 13];
  for (long bytes = 0; (bytes = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0;)
    for (long at = 0; at < bytes; at += ((struct dirent64 *)(entries + at))->d_reclen) {
      long tid = strtol(entries + at + offsetof(struct dirent64, d_name), NULL, 10);
      if (tid > 0)
        visit((int)tid);
    }
  close(fd);
  return true;
}

static bool read_line(int tid, const char *name, char line[LINE_BYTES]) {
  (void)snprintf(line, LINE_BYTES, "/proc/self/task/%d/%s", tid, name);
  int fd = open(line, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return false;
  ssize_t bytes = read(fd, line, LINE_BYTES - 1);
  close(fd);
  line[bytes > 0 ? bytes : 0] = 0;
  return bytes > 0;
}

int64_t proc_queued_ns(int tid) {
  char line[LINE_BYTES];
  const char *second = read_line(tid, "schedstat", line) ? strchr(line, ' ') : NULL;
  return second ? strtoll(second, NULL, 10) : 0;
}

// It is the twentieth field after the name, which is in brackets and may hold anything.
int64_t proc_thread_birth_ns(int tid) {
  char line[LINE_BYTES];
  const char *at = read_line(tid, "stat", line) ? strrchr(line, ')') : NULL;
  for (int field = 0; at && field < 20; field++)
    at = strchr(at + 1, ' ');
  int64_t suspended_ns = clock_read_ns(CLOCK_BOOTTIME) - clock_now_ns();
  return at ? strtoll(at, NULL, 10) * PROC_BIRTH_PRECISION_NS - suspended_ns : 0;
}

// The line is "running", or a system call's number and arguments followed by sp and pc.
proc_state proc_thread_state(int tid, arch_registers *registers) {
  char line[LINE_BYTES];
  if (!read_line(tid, "syscall", line))
    return PROC_UNKNOWN;
  if (line[0] == 'r')
    return PROC_RUNNING;
  char *at = NULL;
  long call = strtol(line, &at, 10);
  *registers = (arch_registers){0};
  for (char *from = NULL; at != from && *at == ' ';) {
    from = at;
    registers->sp = registers->pc;
    registers->pc = strtoull(from, &at, 16);
  }
  return call == SYS_futex ? PROC_BLOCKED_ON_THREAD : PROC_BLOCKED;
}
