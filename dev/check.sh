#!/bin/bash
# Runs R CMD check --as-cran with the R on PATH, and fails on an error or a warning.
. "$(dirname "$0")/common.sh"

need_build_tools
need r-base-dev cmake=cmake qpdf=qpdf devscripts=checkbashisms
need_r_packages "${suggested[@]}"
folder=build/check-$(r_name)
build_tarball "$folder"

# The check looks packages up in Bioconductor too. nprof needs none of them, so it gets CRAN alone.
cd "$folder"
export R_REPOSITORIES=$PWD/repositories
# shellcheck disable=SC2016
Rscript -e 'if ("@CRAN@" %in% getOption("repos")) chooseCRANmirror(ind = 1, local.only = TRUE)
  all <- read.delim(file.path(R.home("etc"), "repositories"), comment.char = "#")
  all$URL <- getOption("repos")[[1]]
  write.table(all, Sys.getenv("R_REPOSITORIES"), sep = "\t")'

# The manual needs LaTeX, and the other two ask servers about the name and the time of day.
_R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
  "${interruptible[@]}" R CMD check --as-cran --no-manual "$tarball"
! grep -E '^Status:.*(ERROR|WARNING)' nprof.Rcheck/00check.log
