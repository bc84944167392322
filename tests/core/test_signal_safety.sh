#!/bin/sh
# Checks all that the handler can reach. The linker keeps whatever is called or has its address
# taken, so work that is handed to cold_run() counts too. Runs from a copy beside the objects.

objects=$(dirname "$0")
reached=$objects/reached.o

# unsafe ROOT...: prints the imports that signal_safe.txt does not allow, and any use of
# thread-local storage.
unsafe() {
  # shellcheck disable=SC2046
  ld -r -S --gc-sections $(printf -- '--require-defined=%s ' "$@") -o "$reached" \
    "$objects/fixtures/unsafe.o" "$objects/core.a" || echo "no such root"
  readelf -rW "$reached" | awk '$3 ~ /^R_/ { print $3, $5 }' > "$reached.uses"
  nm -u "$reached" | awk '{ print $2 }' | grep -owFf - "$reached.uses" | sort -u |
    sed "s/^_U$(uname -m)_/unw_/" | grep -vxF "$(sed 's/#.*//' signal_safe.txt | xargs -n 1)"
  awk '$1 ~ /TLS|TPOFF/ { print "thread-local", $2 }' "$reached.uses"
}

# expect TEST PATTERN FOUND
expect() {
  if echo "$3" | xargs | grep -qx "$2"; then echo "ok $1"; else echo "FAILED $1:" "$3"; fi
}

# libunwind's callbacks are reached only through the table that cfi_init() gives it.
expect the_handler_reaches_nothing_unsafe '' "$(unsafe handler_take_sample cfi_init)"
expect malloc_on_the_cold_path_is_found malloc "$(unsafe unsafe_on_cold_path)"
expect thread_local_storage_is_found '.*thread-local.*' "$(unsafe unsafe_thread_local)"
