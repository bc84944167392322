#!/bin/bash
# dev/soak.sh SECONDS: the harmful jobs for that long, then the other tests of harm, once.
. "$(dirname "$0")/common.sh"

Rscript dev/soak.R "$1"
Rscript dev/test.R '^(harm|scarce|walk|children)$'
