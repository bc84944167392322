#!/bin/bash
# dev/arm64.sh [PART...]: tests the engine on Debian's R for aarch64, under qemu-user. The packages
# are only unpacked, into a folder of their own, and compilers run natively. FILTER chooses other
# test files, and NICENESS another priority.
. "$(dirname "$0")/common.sh"

home=$cache/arm64
root=$home/root
r_home=$root/usr/lib/R
libraries=$root/usr/lib/aarch64-linux-gnu
packages=(r-base-core r-cran-testthat libunwind-dev libdw-dev libopenblas0-pthread)
# The cheap algorithm for signing, and the shortest vectors: the defaults are slow to emulate.
qemu=(qemu-aarch64 -L "$root" -cpu 'max,pauth-impdef=on,sve-default-vector-length=16')
target="--sysroot=$root -Wl,-rpath-link,$libraries:$root/lib/aarch64-linux-gnu"

unpack_root() {
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State=$home/apt" -o "Dir::State::status=$home/apt/status" -o "Dir::Cache=$home/apt"
    -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
  echo "Unpacking ${packages[*]} for arm64 in $root"
  rm -rf "$root"
  mkdir -p "$home"/apt/{lists,archives}/partial
  touch "$home/apt/status"
  "${apt[@]}" update || echo "Some package lists are stale." >&2
  "${apt[@]}" install -y --download-only --no-install-recommends "${packages[@]}"
  printf '%s\0' "$home"/apt/archives/*.deb | xargs -0 -I{} dpkg-deb -x {} "$root"
  rm -rf "$home/apt"
}

# Does what installing would have done, and makes R start itself through qemu.
settle_root() {
  local link
  find "$root" -type l -lname '/*' | while read -r link; do
    ln -sfn "$root$(readlink "$link")" "$link"
  done
  ln -sf "$libraries"/openblas-pthread/*.so.[0-9] "$libraries"
  sed "s|/usr/lib/R|$r_home|g" "$r_home/etc/Renviron.ucf" > "$root/etc/R/Renviron"
  : > "$root/etc/R/Renviron.site"
  sed -i -E "s#=/usr/(lib|share)/R#=$root/usr/\\1/R#" "$r_home/bin/R"
  # shellcheck disable=SC2016
  sed -i -E "s#^(CC|FC|CXX[0-9]*) = ([^ ]+)#\\1 = aarch64-linux-gnu-\\2 $target"' $(ARM64_FLAGS)#' \
    "$root/etc/R/Makeconf"
  for link in "$r_home"/bin/{exec/R,Rscript}; do
    mv "$link" "$link.arm64"
    printf '#!/bin/bash\nRHOME=%q exec %s%q "$@"\n' "$r_home" "$(printf '%q ' "${qemu[@]}")" \
      "$link.arm64" > "$link"
    chmod +x "$link"
  done
}

need_build_tools
need qemu-user {gcc,g++,gfortran}-aarch64-linux-gnu clang=clang
wanted=$(echo "${packages[*]} ${qemu[*]}"; declare -f settle_root)
if [ "$wanted" != "$(cat "$home/state" 2> /dev/null)" ]; then
  unpack_root
  settle_root
  echo "$wanted" > "$home/state"
fi

# run_core NAME COMPILER [ARGUMENT...]: builds and runs tests/core/NAME_aarch64.c.
run_core() {
  # shellcheck disable=SC2086
  $2 $target -O2 -Wall -Wextra -Werror -mbranch-protection=standard -D_GNU_SOURCE -Isrc \
    "tests/core/$1_aarch64.c" src/arch/*_aarch64.c src/{record,unwind}/*.c \
    -ffunction-sections -Wl,--gc-sections -lunwind-aarch64 -o "build/arm64-$1"
  "${qemu[@]}" "build/arm64-$1" "${@:3}"
}

part_gcc() { run_core walk aarch64-linux-gnu-gcc; }
part_clang() { run_core walk 'clang --target=aarch64-linux-gnu --gcc-toolchain=/usr'; }

part_rules() {
  run_core rules aarch64-linux-gnu-gcc build/arm64-rules "$libraries/libgomp.so.1"
}

part_engine() {
  # The same release of R installs the package natively: only its shared library differs.
  printf '%s\n' "CC = aarch64-linux-gnu-gcc $target -mbranch-protection=standard" \
    "LIBR = -L$r_home/lib -lR" > build/arm64.mk
  unset R_LIBS
  PATH=/usr/bin:$PATH R_MAKEVARS_USER=$PWD/build/arm64.mk install_nprof arm64 --no-test-load
  unset MAKEFLAGS
  # Debian's own libraries do not sign return addresses, so every stack has frames of both kinds.
  ARM64_FLAGS=-mbranch-protection=standard NPROF_EMULATED=true NPROF_FEW_PACKAGES=true \
    R_LIBS_SITE=$r_home/site-library R_LIBS_USER=NULL "$r_home/bin/Rscript" dev/test.R \
    "${FILTER:-^(aarch64|capture|region|rnames|shares|threads|walk)$}"
}

mkdir -p build
renice -n "${NICENESS:-10}" $$ > /dev/null
[ $# -gt 0 ] || set -- gcc clang rules engine
run_each part_ "$@"
