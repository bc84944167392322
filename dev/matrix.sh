#!/bin/bash
# dev/matrix.sh [CELL...]: builds and tests nprof on other Rs, compilers and systems. FILTER narrows
# each cell's tests. Debian 12 has libunwind 1.6 and a stripped R; conda-forge has 1.8, and symbols.
. "$(dirname "$0")/common.sh"

cells=(system clang r-4.1 r-4.2 r-4.3 r-4.4 r-4.5 r-4.6 stripped static glibc-2.28 no-sampling mingw
  install check check-4.6 arm64)
few_packages=(testthat callr Rcpp)

# use_conda_r FOLDER VERSION [PACKAGE...]: puts conda-forge's R and its compilers first on PATH.
use_conda_r() {
  conda_environment "$1" "r-base=$2" libunwind=1.8 elfutils pkg-config "${@:3}"
  PATH=$cache/$1/bin:$PATH
  [[ $(r_name) == "r-$2-"* ]] || fail "$cache/$1 does not hold R $2. Delete it, and run this again."
}

# conda-forge has no R packages for it yet, and CRAN's fs needs libuv.
use_newest_r() {
  use_conda_r r-4.6 4.6 libuv
  need_r_packages "${suggested[@]}"
}

run_tests() {
  unset MAKEFLAGS
  "${interruptible[@]}" Rscript dev/test.R "${FILTER:-${1:-}}"
}

# test_all NAME [OPTION...]
test_all() {
  need_r_packages "${suggested[@]}"
  install_nprof "$@"
  run_tests
}

test_engine() {
  need_r_packages "${few_packages[@]}"
  install_nprof "$1"
  run_engine_tests
}

# The test files that record profiles.
run_engine_tests() {
  local names
  names=$(grep -lE 'in_new_r|skip_unless_sampling' tests/testthat/test-*.R |
    sed -E 's/.*test-(.*)[.]R/\1/' | paste -sd '|')
  NPROF_FEW_PACKAGES=true run_tests "^($names)$"
}

test_middle_r() {
  use_conda_r "r-$1" "$1" r-testthat r-callr r-rcpp
  test_engine "r-$1"
}

cell_system() { test_all "$(r_name)"; }
cell_r-4.2() { test_middle_r 4.2; }
cell_r-4.3() { test_middle_r 4.3; }
cell_r-4.4() { test_middle_r 4.4; }
cell_r-4.5() { test_middle_r 4.5; }

cell_r-4.1() {
  use_conda_r r-4.1 4.1 r-testthat r-rcpp r-rcpparmadillo r-rcppparallel r-cpp11 r-data.table \
    r-matrix r-mgcv r-future r-pkgbuild r-profvis r-rmarkdown
  test_all r-4.1
}

cell_r-4.6() {
  use_newest_r
  test_all r-4.6
}

cell_clang() {
  mkdir -p build
  echo 'CC = clang' > build/clang.mk
  need_r_packages "${suggested[@]}"
  R_MAKEVARS_USER=$PWD/build/clang.mk install_nprof clang
  grep -q '^clang .* -c ' build/clang/log || fail "clang did not compile nprof."
  run_tests
}

cell_stripped() {
  local path=$PATH home=$cache/r-4.6-stripped/lib/R packages file
  use_newest_r
  packages=$(Rscript -e 'cat(.libPaths(), sep = ":")')
  PATH=$path
  use_conda_r r-4.6-stripped 4.6 libuv
  # By way of a copy, since conda links the same file into other environments.
  for file in "$home"/lib/libR.so "$home"/bin/exec/R "$home"/library/*/libs/*.so; do
    strip --strip-all -o "$file.new" "$file"
    mv "$file.new" "$file"
  done
  export R_LIBS=$home/library:$packages
  test_engine stripped
}

cell_static() {
  [ -x "$cache/r-static/bin/Rscript" ] || dev/static-r.sh "$cache/r-static"
  need libuv1-dev
  PATH=$cache/r-static/bin:$PATH
  [ ! -e "$(R RHOME)/lib/libR.so" ] || fail "This R has a libR.so."
  test_engine static
}

# Against 2.28's own headers and libraries, where a newer function neither compiles nor links.
cell_glibc-2.28() {
  use_conda_r r-glibc-2.28 4.5 sysroot_linux-64=2.28 r-testthat r-callr r-rcpp
  mkdir -p build
  printf '%s\n' 'CFLAGS += -Werror=implicit-function-declaration' 'LDFLAGS += -Wl,-z,defs' \
    > build/glibc.mk
  R_MAKEVARS_USER=$PWD/build/glibc.mk install_nprof glibc-2.28
  local newest
  newest=$(objdump -T build/glibc-2.28/library/nprof/libs/nprof.so | grep -oP 'GLIBC_\K[0-9.]+' |
    sort -V | tail -n 1)
  echo "The newest symbol is from glibc $newest"
  printf '%s\n' "$newest" 2.28 | sort -CV
  run_engine_tests
}

cell_no-sampling() { test_all no-sampling --configure-args=--disable-sampling; }

# Links against an R.dll that is only the names which libR.so exports, so that everything else must
# come from Windows' C library.
cell_mingw() {
  local include library
  include=$(Rscript -e 'cat(R.home("include"))')
  library=$(R RHOME)/lib/libR.so
  copy_package build/mingw
  cd build/mingw
  sh ./configure.win
  cd src
  { printf 'LIBRARY R.dll\nEXPORTS\n'; nm -D --defined-only "$library" |
    awk '{ print $3, ($2 == "T" ? "" : "DATA") }'; } > R.def
  x86_64-w64-mingw32-dlltool -d R.def -l libR.dll.a
  # shellcheck disable=SC2016
  printf 'nprof.dll: $(OBJECTS)\n\t$(CC) -shared -o $@ $^ $(PKG_LIBS) -L. -lR\n' > link.mk
  make -s -f Makevars -f link.mk nprof.dll CC=x86_64-w64-mingw32-gcc \
    CPPFLAGS="\$(PKG_CPPFLAGS) -isystem $include" CFLAGS='-O2 -Wall -Wextra -Werror'
  [[ $(x86_64-w64-mingw32-objdump -p nprof.dll) == *R_init_nprof* ]]
}

cell_install() { dev/install-check.sh; }
cell_check() { dev/check.sh; }

cell_check-4.6() {
  use_newest_r
  dev/check.sh
}

cell_arm64() { dev/arm64.sh; }

need_test_tools
[ $# -gt 0 ] || set -- "${cells[@]}"
run_each cell_ "$@"
