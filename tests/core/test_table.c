// Append-only tables, in memory and in files, and the recordings made of them.
#include "check.h"
#include "record/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
  uint64_t key, value;
} pair;

enum { LIMIT = 1 << 15 };
static const table_shape shape = {sizeof(pair), sizeof(uint64_t), LIMIT};
static table pairs;

static pair pair_for(uint64_t id) {
  return (pair){id << 20, ~id};
}

static uint32_t add(uint32_t id) {
  pair row = pair_for(id);
  return table_intern(&pairs, &row);
}

static uint32_t find(uint32_t id) {
  pair row = pair_for(id);
  return TABLE_FIND(pairs, pair, &row);
}

static void fill(void) {
  for (uint32_t id = 1; id < LIMIT; id++) {
    CHECK_EQUAL(add(id), id);
    if (id % 2048 == 0)
      sched_yield();
  }
}

static void check_rows(const table *t, uint32_t end) {
  CHECK_EQUAL(table_end(t), end);
  CHECK(!TABLE_ROW(*t, pair, 0)->key && !TABLE_ROW(*t, pair, 0)->value);
  for (uint32_t id = 1; id < end; id++)
    CHECK(TABLE_ROW(*t, pair, id)->value == pair_for(id).value);
}

TEST(a_full_table_refuses_new_rows_and_finds_old_ones) {
  CHECK(table_create(&pairs, shape, NULL));
  fill();
  for (uint32_t id = 1; id < LIMIT; id++)
    CHECK_EQUAL(add(id), id);
  CHECK(!pairs.header->overflowed);
  CHECK(!add(LIMIT) && !find(LIMIT) && pairs.header->overflowed);
  check_rows(&pairs, LIMIT);
}

TEST(a_batch_that_does_not_fit_adds_nothing) {
  static const char bytes[64];
  table text;
  CHECK(table_create(&text, (table_shape){1, 0, sizeof bytes}, NULL));
  CHECK(!table_append(&text, bytes, sizeof bytes) && !table_append(&text, bytes, UINT32_MAX));
  CHECK_EQUAL(table_append(&text, bytes, sizeof bytes - 1), 1);
}

static void read_while_it_grows(size_t number) {
  uint64_t seed = number;
  for (uint32_t end = 0; end < LIMIT;) {
    end = table_end(&pairs);
    uint32_t id = 1 + check_random(&seed, end + 1), found = find(id);
    // The newest row may be in the table and not yet in its index.
    CHECK(found == id || (!found && id + 1 >= end));
    CHECK(!found || TABLE_ROW(pairs, pair, found)->value == pair_for(id).value);
  }
}

TEST(readers_see_whole_rows_while_the_index_grows) {
  CHECK(table_create(&pairs, shape, NULL));
  check_threads(3, read_while_it_grows, fill);
}

TEST(a_file_can_be_loaded_at_any_time) {
  table copy;
  CHECK(table_create(&pairs, shape, "pairs"));
  CHECK(!table_create(&copy, shape, "pairs"));
  for (uint32_t id = 1; id < LIMIT; id++) {
    CHECK_EQUAL(add(id), id);
    if (id % 1021 != 1 && id != LIMIT - 1)
      continue;
    CHECK(table_load(&copy, shape, "pairs"));
    check_rows(&copy, id + 1);
    table_destroy(&copy);
  }
}

static bool disk_is_full;

// Stands in for a full disk, which only root could set up. A store past the end of the file is a
// SIGBUS here as it is there.
int posix_fallocate(int fd, off_t offset, off_t bytes) {
  return disk_is_full || ftruncate(fd, offset + bytes) != 0 ? ENOSPC : 0;
}

static uint32_t add_until_refused(void) {
  uint32_t end = 1;
  while (add(end))
    end++;
  CHECK(end > 1 && end < LIMIT);
  return end;
}

static void check_recovery(uint32_t end) {
  table copy;
  CHECK(table_load(&copy, shape, "pairs") && copy.header->overflowed);
  check_rows(&copy, end);
  CHECK_EQUAL(add(end), end);
}

TEST(a_file_on_a_full_disk_keeps_its_rows) {
  CHECK(table_create(&pairs, shape, "pairs"));
  disk_is_full = true;
  uint32_t end = add_until_refused();
  CHECK(!recording_create(&recorded, "."));
  recording_destroy(&recorded);
  disk_is_full = false;
  check_recovery(end);
}

static void fill_under_limit(int resource, rlim_t most) {
  CHECK(table_create(&pairs, shape, "pairs"));
  struct rlimit before;
  CHECK(getrlimit(resource, &before) == 0);
  CHECK(setrlimit(resource, &(struct rlimit){most, before.rlim_max}) == 0);
  uint32_t end = add_until_refused();
  CHECK(setrlimit(resource, &before) == 0);
  check_recovery(end);
}

TEST(a_file_that_may_not_grow_keeps_its_rows) {
  fill_under_limit(RLIMIT_FSIZE, 100000);
}

TEST(a_file_that_cannot_be_opened_keeps_its_rows) {
  fill_under_limit(RLIMIT_NOFILE, 0);
}

static bool loads_after_writing(off_t offset, uint32_t word, table *copy) {
  int fd = open("pairs", O_WRONLY);
  CHECK(pwrite(fd, &word, sizeof word, offset) == sizeof word && close(fd) == 0);
  return table_load(copy, shape, "pairs");
}

TEST(a_damaged_file_is_refused_or_has_an_empty_row_zero) {
  table copy;
  CHECK(!table_load(&copy, shape, "absent"));
  CHECK(table_create(&pairs, shape, "pairs") && add(1));
  CHECK(loads_after_writing(sizeof(table_header), 1, &copy));
  check_rows(&copy, 2);
  CHECK(!loads_after_writing(0, 0, &copy));
  CHECK(!loads_after_writing(0, LIMIT, &copy));
  CHECK(!loads_after_writing(0, UINT32_MAX, &copy));
}

TEST(a_recording_is_read_back_from_its_folder) {
  static recording copy;
  CHECK(!recording_load(&copy, "."));
  recording_destroy(&copy);
  CHECK(recording_create(&recorded, "."));
  recorded.run->pid = 42;
  text_id name = recording_add_string("solve");
  CHECK_EQUAL(recording_add_string(""), 0);
  recorded.run->tick_ns = -1;
  CHECK(!recording_load(&copy, "."));
  recording_destroy(&copy);
  recorded.run->tick_ns = 0;
  recording_destroy(&recorded);
  CHECK(recording_load(&copy, ".") && copy.foreign && copy.run->pid == 42);
  CHECK(strcmp(recording_text(&copy, name), "solve") == 0);
  CHECK(!*recording_text(&copy, 0) && !*recording_text(&copy, UINT32_MAX));
}
