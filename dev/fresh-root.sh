#!/bin/bash
# dev/fresh-root.sh ROOT TARGET...: runs make on the last commit in a minimal Debian, to show that the
# targets install all they need. Makes ROOT with debootstrap unless it is there.
. "$(dirname "$0")/common.sh"

[ $# -ge 2 ] || fail "usage: dev/fresh-root.sh ROOT TARGET..."
root=$(realpath -m "$1")
mark=$root/.nprof-fresh-root
if [ ! -e "$mark" ]; then
  [ ! -e "$root" ] || fail "$root exists, and is not a finished root of this script. Name a new folder."
  need debootstrap debian-archive-keyring
  as_root debootstrap --variant=minbase --include=make bookworm "$root"
  # The way to the network, not software: a site's own certificate authorities.
  as_root cp -r --parents /usr/local/share/ca-certificates "$root" || true
  as_root touch "$mark"
fi
as_root cp -L /etc/resolv.conf /etc/hosts "$root/etc"
as_root rm -rf "$root/nprof"
git archive --prefix=nprof/ HEAD | as_root tar -x -C "$root"

# The mounts are private to the command, and end with it. Node reads the system's certificate
# authorities only when told to.
# shellcheck disable=SC2016
as_root unshare --mount sh -ec '
  mount -t proc proc "$0/proc"
  mount --rbind /sys "$0/sys"
  mount --rbind /dev "$0/dev"
  exec chroot "$0" env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
    NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt make -C /nprof "$@"
' "$root" "${@:2}"
