# shellcheck shell=bash
# Sourced by the scripts in dev/: moves to the repository's root and installs missing tools.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Outlives a checkout: other Rs, and R packages built from source.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/nprof
# shellcheck disable=SC2034
mapfile -t suggested < <(sed -n '/^Suggests:/,/^[A-Z]/s/^  *\([A-Za-z0-9.]*\).*/\1/p' DESCRIPTION)
export MAKEFLAGS
MAKEFLAGS=-j$(nproc)

# A background job ignores SIGINT and R 4.6 leaves it so, but tests interrupt R.
# shellcheck disable=SC2034
interruptible=(env --default-signal=INT)

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_updated=
apt_update() {
  [ -n "$apt_updated" ] || as_root apt-get update -qq || echo "Some package lists are stale." >&2
  apt_updated=yes
}

# need PACKAGE...: installs the Debian packages that are missing. PACKAGE=PROGRAM is met by that
# program on PATH, wherever it came from.
need() {
  local item missing=()
  for item; do
    case $item in
      *=*) command -v "${item#*=}" > /dev/null ;;
      *) [[ $(dpkg-query -W -f '${Status}' "$item" 2> /dev/null) == *'ok installed'* ]] ;;
    esac || missing+=("${item%=*}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! command -v apt-get > /dev/null; then
    echo "Not Debian or Ubuntu, so you must provide the equivalents of: ${missing[*]}" >&2
    return
  fi
  echo "Installing ${missing[*]}"
  apt_update
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# conda_environment NAME PACKAGE...: makes $cache/NAME from conda-forge, or adds what it lacks.
conda_environment() {
  local prefix=$cache/$1 item missing=() verb=create
  for item in "${@:2}"; do
    compgen -G "$prefix/conda-meta/${item%%=*}-[0-9]*.json" > /dev/null || missing+=("$item")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  command -v micromamba > /dev/null || fail \
    "This needs micromamba, to get ${missing[*]} from conda-forge." \
    "Put the program on PATH: github.com/mamba-org/micromamba-releases has it as one file," \
    "and conda or mamba installs it with \`conda install -c conda-forge micromamba\`."
  [ ! -d "$prefix/conda-meta" ] || verb=install
  echo "Installing ${missing[*]} in $prefix"
  # All of them, or it would upgrade R to suit a new package.
  micromamba "$verb" -y -q -p "$prefix" --override-channels -c conda-forge "${@:2}"
}

# Tells apart the Rs that may be on PATH, so that they share no objects and no packages.
r_name() {
  echo "r-$(R --version | sed -n '1s/[^0-9]*\([0-9]*\.[0-9]*\).*/\1/p')-$(R RHOME | cksum | cut -d' ' -f1)"
}

# need_r_packages PACKAGE...: from Debian, if this is Debian's R and Debian has them; else CRAN.
need_r_packages() {
  local package debian=() library
  library=$cache/library/$(r_name)
  mkdir -p "$library"
  export R_LIBS=$library${R_LIBS:+:$R_LIBS}
  local missing
  missing=$(Rscript dev/packages.R missing "$@")
  [ -n "$missing" ] || return 0
  if [ "$(R RHOME)" = /usr/lib/R ] && command -v apt-get > /dev/null; then
    apt_update
    for package in ${missing,,}; do
      [ -z "$(apt-cache show "r-cran-$package" 2> /dev/null)" ] || debian+=("r-cran-$package")
    done
    need "${debian[@]}"
  fi
  Rscript dev/packages.R install "$@"
}

need_build_tools() {
  need r-base-core=R make=make gcc=gcc g++=g++ gfortran=gfortran libc6-dev libunwind-dev libdw-dev
}

need_node_modules() {
  need nodejs=node
  need npm=npm ca-certificates
  export NPROF_NODE_MODULES=$PWD/dev/node_modules
  [ dev/node_modules/.package-lock.json -nt dev/package-lock.json ] || npm ci --prefix dev
}

need_test_tools() {
  need_build_tools
  # cmake and the headers that r-base-dev brings are for R packages that come from CRAN.
  need r-base-dev cmake=cmake ca-certificates binutils elfutils dwz clang=clang libc6-dbg \
    libdebuginfod1 libopenblas0-pthread libjemalloc2 libtcmalloc-minimal4 \
    gcc-mingw-w64-x86-64-win32 \
    g++-mingw-w64-x86-64-win32 graphviz valgrind chromium=chromium pandoc=pandoc procps \
    golang-go=go golang-github-google-pprof-dev
  need_node_modules
  # The tools that read nprof's exports need it. A bare machine has no locale set.
  [ "$(locale charmap)" = UTF-8 ] || export LC_ALL=C.UTF-8
  export NPROF_PPROF=$cache/pprof
  mkdir -p "$cache"
  [ -x "$NPROF_PPROF" ] || dev/build-pprof.sh "$NPROF_PPROF"
}

# copy_package FOLDER: the files that make the installed package, with nothing built.
copy_package() {
  rm -rf "$1"
  mkdir -p "$1"
  package_files | xargs cp --parents -p -t "$1"
}

package_files() {
  find DESCRIPTION NAMESPACE LICENSE configure* cleanup* R src inst man -type f \
    ! -name '*.o' ! -name '*.so' ! -path src/Makevars | sort
}

# build_tarball FOLDER: sets $tarball to a source package, built in that folder.
build_tarball() {
  need_r_packages knitr rmarkdown
  need pandoc=pandoc
  # R CMD build would copy build/ and node_modules before it reads .Rbuildignore.
  copy_package "$1/source"
  find . -maxdepth 1 \( -name tests -o -name vignettes -o -name '*.md' -o -name .Rbuildignore \) \
    -exec cp -r -t "$1/source" {} +
  (cd "$1" && rm -f nprof_*.tar.gz && R CMD build source)
  # shellcheck disable=SC2034
  tarball=$(realpath "$1"/nprof_*.tar.gz)
}

# install_nprof NAME [OPTION...]: builds in build/NAME, unless that is current, and adds it to R_LIBS.
install_nprof() {
  local folder=$PWD/build/$1 state
  state=$(package_files | xargs cksum ${R_MAKEVARS_USER:+"$R_MAKEVARS_USER"}; r_name; echo "$@")
  if [ "$state" != "$(cat "$folder/state" 2> /dev/null)" ]; then
    echo "Building nprof in build/$1"
    rm -rf "$folder"
    copy_package "$folder/nprof"
    mkdir "$folder/library"
    R CMD INSTALL -l "$folder/library" "${@:2}" "$folder/nprof" > "$folder/log" 2>&1 ||
      fail "$(cat "$folder/log")"
    echo "$state" > "$folder/state"
  fi
  export R_LIBS=$folder/library${R_LIBS:+:$R_LIBS}
}

# run_each PREFIX NAME...: runs each function PREFIX<NAME> in a shell of its own, whatever became of
# the others, then says which failed.
run_each() {
  local name started status failed=() report=()
  for name in "${@:2}"; do
    declare -F "$1$name" > /dev/null || fail "There is no $name. Choose from:" \
      "$(compgen -A function "$1" | sed "s/^$1//" | xargs)"
  done
  for name in "${@:2}"; do
    echo "== $name"
    started=$SECONDS
    # Inside `if` or before `||`, bash would ignore failures within the function.
    set +e
    (set -e; "$1$name")
    status=$?
    set -e
    [ $status = 0 ] || failed+=("$name")
    report+=("$([ $status = 0 ] && echo ok || echo FAILED) $name ($((SECONDS - started)) s)")
  done
  printf '%s\n' "${report[@]}"
  [ ${#failed[@]} = 0 ]
}
