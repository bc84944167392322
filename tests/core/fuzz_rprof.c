// A libFuzzer target. Link it with the sources in src/base and src/formats.
#include "fuzz_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_reader(rprof_parse_line, data, size);
}
