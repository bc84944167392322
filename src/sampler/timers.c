// POSIX CPU timers and perf events. Safe in the handler.
#include "sampler/timers.h"

#include "record/clock.h"
#include "record/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// glibc's timer_create() allocates in some versions.
int timers_start_tick(int tid, int signal, int64_t interval_ns) {
  struct sigevent event = {
      .sigev_signo = signal, .sigev_notify = SIGEV_THREAD_ID, ._sigev_un._tid = tid};
  int timer = -1;
  if (syscall(SYS_timer_create, clock_of_thread(tid, CLOCK_EXACT_CPU), &event, &timer) != 0)
    return -1;
  struct itimerspec times = {clock_timespec(interval_ns), clock_timespec(interval_ns)};
  if (syscall(SYS_timer_settime, timer, 0, &times, NULL) == 0)
    return timer;
  timers_stop_tick(timer);
  return -1;
}

void timers_stop_tick(int timer) {
  if (timer >= 0)
    syscall(SYS_timer_delete, timer);
}

static int open_event(timers_event *event, struct perf_event_attr *what, int tid, int signal,
                      size_t data_pages, int other_fd) {
  what->type = PERF_TYPE_SOFTWARE;
  what->size = PERF_ATTR_SIZE_VER0;
  what->exclude_kernel = what->exclude_hv = 1;
  int fd = (int)syscall(SYS_perf_event_open, what, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd >= 0 && fd == other_fd) {
    fd = fcntl(other_fd, F_DUPFD_CLOEXEC, 0);
    close(other_fd);
  }
  if (fd < 0)
    return errno;
  struct f_owner_ex owner = {F_OWNER_TID, tid};
  size_t bytes = (1 + data_pages) * getauxval(AT_PAGESZ);
  void *mapping = MAP_FAILED;
  if (fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, signal) == 0 &&
      fcntl(fd, F_SETFL, O_ASYNC) == 0)
    mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  int error = mapping == MAP_FAILED ? errno : 0;
  if (!error)
    *event = (timers_event){mapping, bytes, fd};
  close(fd);
  return error;
}

int timers_start_fine(timers_event *event, int tid, int signal, int64_t interval_ns) {
  struct perf_event_attr what = {.config = PERF_COUNT_SW_TASK_CLOCK, .sample_period = interval_ns};
  return open_event(event, &what, tid, signal, 0, -1);
}

void timers_watch_births(timers_event *event, int tid, int signal, int other_fd) {
  struct perf_event_attr what = {
      .config = PERF_COUNT_SW_DUMMY, .task = 1, .watermark = 1, .wakeup_watermark = 1};
  open_event(event, &what, tid, signal, 1, other_fd);
}

int timers_next_birth(timers_event *event) {
  struct perf_event_mmap_page *ring = event->mapping;
  size_t data_bytes = event->bytes / 2;
  const char *data = (const char *)ring + data_bytes;
  while (ring->data_tail < __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
    // A record may wrap, but is aligned to 8: a header, then pid and ppid, then tid and ptid.
    uint64_t at = ring->data_tail;
    struct perf_event_header header = *(const struct perf_event_header *)(data + at % data_bytes);
    int pid = *(const int *)(data + (at + 8) % data_bytes);
    int tid = *(const int *)(data + (at + 16) % data_bytes);
    __atomic_store_n(&ring->data_tail, at + header.size, __ATOMIC_RELEASE);
    if (header.type == PERF_RECORD_FORK && pid == getpid())
      return tid;
  }
  return 0;
}

void timers_stop_event(timers_event *event) {
  pages_release(event->mapping, event->bytes);
  event->mapping = NULL;
}
