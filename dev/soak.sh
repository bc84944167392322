#!/bin/bash
# dev/soak.sh SECONDS: the harmful jobs for that long, a quarter of it with nprof built under ASan
# and UBSan; then the other tests of harm, once.
. "$(dirname "$0")/common.sh"

soak_plain() { Rscript dev/soak.R $((3 * seconds / 4)); }

soak_sanitized() {
  local cc preload flags='-fsanitize=address,undefined -fno-sanitize-recover=all'
  mkdir -p build
  printf '%s\n' "CFLAGS += -g $flags" "LDFLAGS += $flags" > build/sanitized.mk
  R_MAKEVARS_USER=$PWD/build/sanitized.mk install_nprof "sanitized-$(r_name)" --no-test-load
  read -ra cc <<< "$(R CMD config CC)"
  # ASan must come first, and must find the C++ runtime and the XDR functions as it starts.
  preload=("$("${cc[@]}" -print-file-name=libasan.so)" "$("${cc[@]}" -print-file-name=libstdc++.so)")
  # R frees little at its exit, and handles an overflow of its stack itself.
  LD_PRELOAD="${preload[*]} libtirpc.so.3" \
    ASAN_OPTIONS=detect_leaks=0:handle_segv=0:detect_stack_use_after_return=0 \
    Rscript dev/soak.R $((seconds / 4))
}

soak_tests() { Rscript dev/test.R '^(harm|scarce|walk|children)$'; }

seconds=$1
run_each soak_ plain sanitized tests
