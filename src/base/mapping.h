// Maps a whole file, on POSIX systems. Safe in the handler.
#ifndef NPROF_BASE_MAPPING_H
#define NPROF_BASE_MAPPING_H

#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// A private mapping of the regular file that `status` then describes, or NULL.
static inline void *mapping_open(const char *path, int protection, struct stat *status) {
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return NULL;
  void *start = fstat(fd, status) == 0 && S_ISREG(status->st_mode)
                    ? mmap(NULL, status->st_size, protection, MAP_PRIVATE, fd, 0)
                    : MAP_FAILED;
  close(fd);
  return start == MAP_FAILED ? NULL : start;
}

#endif
