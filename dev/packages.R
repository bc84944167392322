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
  message("Building from CRAN, with what they need: ", toString(missing_packages()))
  logs <- tempfile()
  install.packages(
    missing_packages(),
    Ncpus = parallel::detectCores(), quiet = TRUE, keep_outputs = logs
  )
  if (length(missing_packages()) > 0) {
    for (lines in lapply(dir(logs, full.names = TRUE), readLines)) {
      if (any(startsWith(lines, "ERROR"))) writeLines(tail(lines, 30))
    }
    stop("Could not install ", toString(missing_packages()))
  }
}
