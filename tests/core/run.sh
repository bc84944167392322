#!/bin/sh
# run.sh BUILD PROGRAM...: runs test programs, which print "ok" or "FAILED" for each of their tests.

build=$(realpath "$1")
shift
passed=0
failed=0
for program; do
  log=$build/$program.log
  rm -f "$log".*
  # Reports go to files, since the collector's thread has no standard error.
  options="log_path='$log' halt_on_error=1"
  ASAN_OPTIONS=$options UBSAN_OPTIONS="$options print_stacktrace=1" \
    TSAN_OPTIONS="$options atexit_sleep_ms=0" "$build/$program" > "$log" 2>&1
  status=$?
  good=$(grep -c '^ok ' "$log")
  bad=$(grep -c '^FAILED ' "$log")
  # A program that ran no test, or broke between two, has failed too.
  if [ "$bad" = 0 ] && { [ $status != 0 ] || [ "$good" = 0 ]; }; then bad=1; fi
  echo "$program: $good ok"
  cat "$log"* | grep -v '^ok ' | sed 's/^/  /'
  passed=$((passed + good))
  failed=$((failed + bad))
done
echo "$passed passed, $failed failed"
[ $failed = 0 ]
