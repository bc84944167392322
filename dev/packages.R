# Rscript dev/packages.R missing|install PACKAGE...: names those that this R lacks, or gets them.

arguments <- commandArgs(trailingOnly = TRUE)
missing_packages <- function() {
  Filter(function(name) !nzchar(system.file(package = name)), arguments[-1])
}

if (arguments[[1]] == "missing") {
  writeLines(missing_packages())
} else if (length(missing_packages()) > 0) {
  if ("@CRAN@" %in% getOption("repos")) chooseCRANmirror(ind = 1, local.only = TRUE)
  options(timeout = 600)
  install.packages(missing_packages(), Ncpus = parallel::detectCores())
  if (length(missing_packages()) > 0) stop("Could not install ", toString(missing_packages()))
}
