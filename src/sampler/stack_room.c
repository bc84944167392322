// Finds a thread's descriptor, which glibc keeps above its stack, and probes for the guard page
// below. Safe in the handler.
#include "sampler/stack_room.h"

#include "record/pages.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MIN_STACK_BYTES = 24 << 10, DESCRIPTOR_BYTES = 1024, MAX_THREADS = 1 << 13 };

// Part of every descriptor: the links of a ring of threads, and the thread's id.
typedef struct {
  uintptr_t next, previous;
  int tid;
} thread_link;

static uintptr_t own_link;
static uintptr_t overhead_bytes; // from the link down to the stack: mostly thread-local storage

__attribute__((no_sanitize("address", "thread"))) void stack_room_learn(int own_tid) {
  own_link = 0;
  uintptr_t descriptor = (uintptr_t)pthread_self();
  for (uintptr_t at = descriptor; at < descriptor + DESCRIPTOR_BYTES && !own_link;
       at += sizeof at) {
    const thread_link *link = (const thread_link *)at;
    thread_link next;
    if (link->tid == own_tid && pages_peek(&next, link->next, sizeof next) && next.previous == at)
      own_link = at;
  }
  overhead_bytes = descriptor - (uintptr_t)__builtin_frame_address(0);
}

// Some address in the thread's descriptor, or 0.
static uintptr_t find_descriptor(int tid) {
  uintptr_t address = 0;
  size_t bytes = 0;
  if (syscall(SYS_get_robust_list, tid, &address, &bytes) == 0 && address)
    return address;
  // A thread tells the kernel only once it has run.
  thread_link link = {.previous = own_link};
  for (int i = 0; i < MAX_THREADS && (i == 0 || link.previous != own_link); i++) {
    address = link.previous;
    if (!pages_peek(&link, address, sizeof link))
      break;
    if (link.tid == tid)
      return address;
  }
  return 0;
}

bool stack_room_suffices(int tid) {
  uintptr_t descriptor = tid == getpid() ? 0 : find_descriptor(tid);
  char byte = 0;
  for (size_t depth = 0; descriptor && depth <= MIN_STACK_BYTES; depth += PAGES_MIN_BYTES)
    if (!pages_peek(&byte, descriptor - overhead_bytes - depth, 1))
      return false;
  return true;
}
