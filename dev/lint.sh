#!/bin/bash
# dev/lint.sh [LINTER...]: runs the linters on all code, and fails at the end if any of them did.
. "$(dirname "$0")/common.sh"

linters=(lintr roxygen clang_format warnings clang_tidy javascript shellcheck)
includes=(-Isrc -Iinst/include -D_GNU_SOURCE -DR_NO_REMAP)

# The repository's files that match a pattern, committed or not.
files() {
  git ls-files --cached --others --exclude-standard "$@"
}

# The sources for this machine's processor, with and without the sampler.
native_sources() {
  files "$@" | grep -vP "_(?!$(uname -m))(x86_64|aarch64)[.]c$"
}

r_includes() {
  echo "-isystem$(Rscript -e 'cat(R.home("include"))')"
}

lint_lintr() {
  need_r_packages lintr testthat
  install_nprof "$(r_name)"
  files '*.R' '*.Rmd' | xargs Rscript dev/lint.R
}

lint_roxygen() {
  need_r_packages roxygen2
  copy_package build/roxygen
  rm -r build/roxygen/man
  Rscript -e 'roxygen2::roxygenise("build/roxygen", load_code = "source")' > build/roxygen.log 2>&1 ||
    fail "$(cat build/roxygen.log)"
  if ! cmp -s DESCRIPTION build/roxygen/DESCRIPTION; then
    echo "Not compared: this roxygen2 is not the version in DESCRIPTION, and writes other text."
    return
  fi
  diff -u NAMESPACE build/roxygen/NAMESPACE || fail "Run make docs."
  diff -ru -x figures man build/roxygen/man || fail "Run make docs."
}

lint_clang_format() {
  need clang-format=clang-format
  files '*.c' '*.cpp' '*.h' | xargs clang-format --dry-run --Werror
}

lint_warnings() {
  need clang=clang
  local compiler
  for compiler in gcc clang; do
    native_sources 'src/*.c' | xargs -n 1 -P "$(nproc)" "$compiler" -std=gnu11 -O2 -S -o /dev/null \
      -Wall -Wextra -Werror "${includes[@]}" "$(r_includes)"
  done
}

lint_clang_tidy() {
  need clang-tidy=clang-tidy libomp-dev libgoogle-perftools-dev
  local packages=(Rcpp RcppArmadillo RcppParallel cpp11 rcpptimer) headers
  need_r_packages "${packages[@]}"
  mapfile -t headers < <(Rscript -e 'for (name in commandArgs(TRUE))
    writeLines(paste0("-isystem", system.file("include", package = name)))' "${packages[@]}")
  headers+=("$(r_includes)" -Itests/testthat/fixtures)
  native_sources '*.c' '*.cpp' | xargs -I{} -P "$(nproc)" \
    clang-tidy --quiet {} -- "${includes[@]}" "${headers[@]}" -fopenmp -fno-caret-diagnostics \
    -Wno-macro-redefined
}

lint_javascript() {
  need_node_modules
  npm run --silent --prefix dev lint
}

lint_shellcheck() {
  need shellcheck=shellcheck
  files '*.sh' 'configure*' 'cleanup*' .ci/run | xargs shellcheck -x -P dev
}

need_build_tools
need git=git
[ $# -gt 0 ] || set -- "${linters[@]}"
run_each lint_ "$@"
