// Memory straight from the kernel, and reads that cannot fault. Safe in the handler.
#include "record/pages.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

void *pages_reserve(size_t bytes) {
  void *pages =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    return NULL;
  madvise(pages, bytes, MADV_DONTFORK);
  madvise(pages, bytes, MADV_NOHUGEPAGE);
  return pages;
}

void pages_release(void *pages, size_t bytes) {
  if (pages)
    munmap(pages, bytes);
}

// MS_ASYNC does nothing but check its range. glibc's msync() is a point of cancellation.
bool pages_have_hole(uintptr_t start, uintptr_t end) {
  start &= -(uintptr_t)getauxval(AT_PAGESZ);
  return syscall(SYS_msync, start, end - start, MS_ASYNC) != 0 && errno == ENOMEM;
}

// The kernel reads the new mask before it rejects the operation, so nothing changes.
static bool readable(uintptr_t page) {
  return page && syscall(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) < 0 &&
         errno != EFAULT;
}

bool pages_peek(void *to, uintptr_t from, size_t bytes) {
  struct iovec local = {to, bytes}, remote = {(void *)from, bytes};
  long copied = syscall(SYS_process_vm_readv, getpid(), &local, 1L, &remote, 1L, 0L);
  if (copied >= 0 || errno == EFAULT)
    return copied == (long)bytes;

  // Emulators and some sandboxes refuse that call.
  if (from + bytes < from)
    return false;
  for (uintptr_t page = from & -(uintptr_t)PAGES_MIN_BYTES; page < from + bytes;
       page += PAGES_MIN_BYTES)
    if (!readable(page))
      return false;
  memcpy(to, (const void *)from, bytes);
  return true;
}

bool pages_peek_string(char *to, uintptr_t from, size_t capacity) {
  enum { STEP_BYTES = 256 }; // divides a page, so a step never crosses into an unmapped one
  for (size_t done = 0, bytes = 0; done < capacity; done += bytes) {
    bytes = STEP_BYTES - (from + done) % STEP_BYTES;
    if (bytes > capacity - done)
      bytes = capacity - done;
    if (!pages_peek(to + done, from + done, bytes))
      return false;
    if (memchr(to + done, 0, bytes))
      return true;
  }
  return false;
}
