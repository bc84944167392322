#!/bin/bash
# Installs nprof as a user would, from a tarball and from the last commit, without root and under a
# path with a space, and profiles a real job with each.
. "$(dirname "$0")/common.sh"

need_build_tools
need git=git
need_r_packages remotes
build_tarball build/install

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
home="$work/a user"
mkdir -p "$home/from tarball" "$home/from git" "$home/tools"
cp "$tarball" "$home/nprof.tar.gz"
cp dev/install-check.R "$home"
cp -r "$(Rscript -e 'cat(system.file(package = "remotes"))')" "$home/tools"
git clone -q --bare --no-hardlinks . "$home/nprof.git"

as_user=(env -i "HOME=$home" "PATH=$PATH" "R_LIBS=$home/tools")
if [ "$(id -u)" = 0 ]; then
  chown -R nobody "$work"
  as_user+=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
cd "$home"
"${as_user[@]}" Rscript -e 'install.packages("nprof.tar.gz", "from tarball", NULL, quiet = TRUE)'
"${as_user[@]}" Rscript install-check.R "from tarball"
"${as_user[@]}" Rscript -e 'remotes::install_git(
  paste0("file://", URLencode(normalizePath("nprof.git"))),
  lib = normalizePath("from git"), git = "external", upgrade = "never", quiet = TRUE)'
"${as_user[@]}" Rscript install-check.R "from git"
