#!/bin/sh
# Builds Go's pprof, which checks the pprof export, with no network.
# Needs Debian's golang-go and golang-github-google-pprof-dev.
set -eu

output=${1:?usage: dev/build-pprof.sh OUTPUT}
GO111MODULE=off GOPATH=/usr/share/gocode CGO_ENABLED=0 go build -o "$output" github.com/google/pprof
