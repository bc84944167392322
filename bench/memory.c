// A loop of small blocks.
#include <stdlib.h>

void loop(const int *count) {
  for (int i = 0; i < *count; i++) {
    void *volatile block = malloc(16 + i % 8 * 16);
    free(block);
  }
}
