#!/bin/bash
# dev/matrix.sh [CELL...]: builds and tests nprof on other Rs, compilers and systems.
. "$(dirname "$0")/common.sh"

cells=(r-4.1 r-4.6)

# use_conda_r VERSION [PACKAGE...]: puts conda-forge's R, with its own compilers, first on PATH.
use_conda_r() {
  conda_environment "r-$1" "r-base=$1" libunwind elfutils pkg-config "${@:2}"
  PATH=$cache/r-$1/bin:$PATH
}

run_tests() {
  unset MAKEFLAGS
  Rscript dev/test.R "${FILTER:-${1:-}}"
}

cell() {
  need_test_tools
  case $1 in
    r-4.1)
      use_conda_r 4.1 r-testthat r-rcpp r-rcpparmadillo r-rcppparallel r-cpp11 r-data.table \
        r-matrix r-mgcv r-future r-pkgbuild r-profvis r-rmarkdown
      ;;
    # conda-forge has no R packages for it yet, and CRAN's fs needs libuv.
    r-4.6) use_conda_r 4.6 libuv ;;
    *) fail "There is no cell $1. Choose from: ${cells[*]}" ;;
  esac
  need_r_packages "${suggested[@]}"
  install_nprof "$1"
  run_tests
}

[ $# -gt 0 ] || set -- "${cells[@]}"
for name; do (cell "$name"); done
