// An append-only table, in memory or in a file. Safe in the handler.
#include "record/table.h"

#include "record/pages.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FIRST_SLOT_COUNT = 512, MIN_LIMIT = 1 << 12, FILE_STEP_BYTES = 1 << 14 };

static size_t bytes_up_to(const table *t, size_t end) {
  return sizeof(table_header) + end * t->shape.row_bytes;
}

static size_t index_bytes(const table *t) {
  return 4 * ((size_t)t->shape.limit + FIRST_SLOT_COUNT) * sizeof *t->slots;
}

static size_t reserved_bytes(const table *t) {
  return bytes_up_to(t, t->shape.limit) + 2 * (size_t)PAGES_MIN_BYTES;
}

// Claims disk space before it is touched: a store into a hole on a full disk would be a SIGBUS.
static bool back(table *t, size_t bytes) {
  if (bytes <= t->backed_bytes)
    return true;
  bytes += bytes / 2 + FILE_STEP_BYTES;
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur)
    return false;
  int fd = open(t->path, O_RDWR | O_CLOEXEC);
  if (fd < 0)
    return false;
  bool backed = posix_fallocate(fd, (off_t)t->backed_bytes, (off_t)(bytes - t->backed_bytes)) == 0;
  close(fd);
  if (backed)
    t->backed_bytes = bytes;
  return backed;
}

// Under a limit on address space, a smaller table is better than none.
static bool reserve(table *t, table_shape shape) {
  *t = (table){.shape = shape, .slot_count = FIRST_SLOT_COUNT, .backed_bytes = SIZE_MAX};
  for (;;) {
    t->header = pages_reserve(reserved_bytes(t));
    t->slots = shape.key_bytes ? pages_reserve(index_bytes(t)) : NULL;
    if (t->header && (t->slots || !shape.key_bytes))
      break;
    table_destroy(t);
    if (t->shape.limit <= MIN_LIMIT)
      return false;
    t->shape.limit /= 4;
  }
  t->rows = (char *)(t->header + 1);
  return true;
}

static bool move_to_file(table *t, const char *path) {
  size_t length = strlen(path);
  int fd = length < sizeof t->path ? open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
  if (fd < 0)
    return false;
  memcpy(t->path, path, length + 1);
  t->backed_bytes = 0;
  bool moved =
      back(t, bytes_up_to(t, 1)) && mmap(t->header, reserved_bytes(t), PROT_READ | PROT_WRITE,
                                         MAP_SHARED | MAP_FIXED, fd, 0) != MAP_FAILED;
  close(fd);
  madvise(t->header, reserved_bytes(t), MADV_DONTFORK);
  madvise(t->header, reserved_bytes(t), MADV_RANDOM);
  return moved;
}

bool table_create(table *t, table_shape shape, const char *path) {
  if (!reserve(t, shape) || (path && !move_to_file(t, path)))
    return false;
  t->header->end = 1;
  return true;
}

bool table_load(table *t, table_shape shape, const char *path) {
  shape.key_bytes = 0;
  int fd = reserve(t, shape) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (fd < 0)
    return false;
  bool loaded = read(fd, t->header, sizeof *t->header) == sizeof *t->header &&
                t->header->end >= 1 && t->header->end <= t->shape.limit;
  size_t bytes = (size_t)t->header->end * shape.row_bytes;
  loaded = loaded && read(fd, t->rows, bytes) == (ssize_t)bytes;
  close(fd);
  memset(t->rows, 0, shape.row_bytes);
  return loaded;
}

void table_destroy(table *t) {
  pages_release(t->header, reserved_bytes(t));
  pages_release((void *)t->slots, index_bytes(t));
  t->header = NULL;
  t->slots = NULL;
}

uint32_t table_append(table *t, const void *rows, uint32_t count) {
  uint32_t first = table_end(t);
  if (count > t->shape.limit - first || !back(t, bytes_up_to(t, first + count))) {
    t->header->overflowed = true;
    return 0;
  }
  size_t row_bytes = t->shape.row_bytes;
  memcpy(t->rows + first * row_bytes, rows, count * row_bytes);
  atomic_store_explicit(&t->header->end, first + count, memory_order_release);
  return first;
}

static void index_row(table *t, uint32_t slot_count, uint32_t id) {
  _Atomic uint32_t *slots = t->slots + slot_count;
  uint64_t i = hash_bytes(t->rows + (size_t)id * t->shape.row_bytes, t->shape.key_bytes);
  while (atomic_load_explicit(&slots[i & (slot_count - 1)], memory_order_relaxed))
    i++;
  atomic_store_explicit(&slots[i & (slot_count - 1)], id, memory_order_release);
}

uint32_t table_intern(table *t, const void *row) {
  uint32_t id = table_find(t, row, t->shape.key_bytes, t->shape.row_bytes);
  if (id)
    return id;
  id = table_append(t, row, 1);
  if (!id)
    return 0;
  uint32_t slot_count = t->slot_count;
  if (2 * id >= slot_count) {
    slot_count *= 2;
    for (uint32_t earlier = 1; earlier < id; earlier++)
      index_row(t, slot_count, earlier);
  }
  index_row(t, slot_count, id);
  atomic_store_explicit(&t->slot_count, slot_count, memory_order_release);
  return id;
}
