#!/bin/bash
# dev/run.sh WORK [COMMAND...]: installs what that work needs, then runs the command. For demo, test
# and bench, the R on PATH finds a current build of nprof.
. "$(dirname "$0")/common.sh"

case $1 in
  demo) need_build_tools ;;
  test) need_test_tools; need_r_packages "${suggested[@]}" ;;
  bench)
    need_test_tools
    need libgoogle-perftools-dev google-perftools heaptrack
    need_r_packages "${suggested[@]}" lme4 OpenMx rcpptimer
    ;;
  core) need_build_tools; need clang=clang libclang-rt-dev llvm ;;
  docs) need_build_tools; need_r_packages roxygen2 ;;
  *) fail "usage: dev/run.sh demo|test|bench|core|docs [COMMAND...]" ;;
esac
case $1 in demo | test | bench) install_nprof "$(r_name)" ;; esac
unset MAKEFLAGS
[ $# = 1 ] || exec "${interruptible[@]}" "${@:2}"
