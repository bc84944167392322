// Hashing. Pure functions, safe in the handler.
#ifndef NPROF_BASE_HASH_H
#define NPROF_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32);
}

static inline uint64_t hash_bytes(const void *data, size_t bytes) {
  const char *at = data;
  uint64_t hash = hash_word(1, bytes);
  uint64_t word = 0;
  for (; bytes >= sizeof word; at += sizeof word, bytes -= sizeof word) {
    memcpy(&word, at, sizeof word);
    hash = hash_word(hash, word);
  }
  if (bytes > 0) {
    word = 0;
    memcpy(&word, at, bytes);
    hash = hash_word(hash, word);
  }
  return hash;
}

#endif
