#!/bin/bash
# dev/static-r.sh PREFIX: builds the distribution's version of R with no libR.so, which is the default
# of R's own configure and so usual on clusters.
. "$(dirname "$0")/common.sh"

prefix=${1:?usage: dev/static-r.sh PREFIX}
need r-base-dev libcurl4-openssl-dev
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod a+rx "$work"
cd "$work"

# Package lists of its own, so that the machine's need no deb-src line.
apt_update
apt-cache madison r-base-core |
  sed -nE 's,.*\| (\S+) (\S+)/(\S+) \S+ Packages$,deb-src \1 \2 \3,p' | sort -u > sources.list
mkdir -p lists/partial
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
"${apt[@]}" update
"${apt[@]}" source --download-only r-base
tar -xf r-base_*.orig.tar.* --strip-components=1

echo "Building R in $prefix"
{
  ./configure --prefix="$prefix" --disable-R-shlib --without-recommended-packages --without-x \
    --without-tcltk --disable-java --disable-nls --with-blas --with-lapack && make && make -j1 install
} > log 2>&1 || fail "$(tail -n 40 log)"
