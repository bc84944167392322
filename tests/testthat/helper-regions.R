# Clients of nprof.h, and what their profiles should hold.

client_source <- function(...) testthat::test_path("fixtures", "clients", c(...))

regions_library <- function() fixture_library("regions", flags = "-pthread", libs = "-pthread")

#' Make and install a package that exports `phases(seconds)`
#' @param body That function's body; `NULL` to have Rcpp generate it.
#' @param fields More lines for DESCRIPTION. Without `nprof` in them, it gets a copy of the header.
#' @return The library that holds it.
install_client <- function(name, sources, body, fields = character()) {
  root <- file.path(withr::local_tempdir(), name)
  for (folder in c("R", "src")) dir.create(file.path(root, folder), recursive = TRUE)
  file.copy(c(sources, testthat::test_path("fixtures", "burn.h")), file.path(root, "src"))
  writeLines(c(paste("Package:", name), "Version: 1.0", fields), file.path(root, "DESCRIPTION"))
  writeLines(
    c("export(phases)", sprintf("useDynLib(%s)", name), if (is.null(body)) "import(Rcpp)"),
    file.path(root, "NAMESPACE")
  )
  if (is.null(body)) {
    Rcpp::compileAttributes(root)
  } else {
    writeLines(paste("phases <- function(seconds)", body), file.path(root, "R", "phases.R"))
  }
  if (!any(grepl("nprof", fields))) suppressMessages(use_nprof(root))
  library <- tempfile("library")
  dir.create(library)
  callr::rcmd(
    "INSTALL", c("--no-test-load", "--no-help", "-l", library, root),
    fail_on_status = TRUE, timeout = 600
  )
  library
}

# That `p` is the profile of phases(seconds) from fixtures/clients.
expect_phases <- function(p, seconds, label) {
  rows <- nprof::summary(p, by = "region")
  rows <- rows[match(c("large", "small"), rows$name), ]
  testthat::expect_identical(rows$entries, c(1, 10), label = label)
  shares <- rows$total / seconds
  testthat::expect_lt(max(abs(shares - c(0.5, 0.3))), 0.03, label = paste(label, toString(shares)))
}

# The stacks that reach `leaf`, as "outer > inner" up to it, with their seconds.
chains_to <- function(p, leaf, ...) {
  chains <- chain_seconds(p, ...)
  chains <- chains[grepl(paste0("(^| > )", leaf, "( > |$)"), names(chains))]
  c(tapply(chains, sub(paste0("((^| > )", leaf, ") > .*"), "\\1", names(chains)), sum))
}

# The distinct nests of regions, as "outer > inner", in which a function was sampled. "" is none.
regions_around <- function(p, name) {
  rows <- as.data.frame(p)
  rows <- rows[rows$stack %in% rows$stack[rows$name == name], ]
  nests <- vapply(split(rows, rows$stack), function(stack) {
    paste(stack$name[stack$kind == "region"], collapse = " > ")
  }, "")
  sort(unique(unname(nests)), method = "radix")
}

region_entries <- function(p) structure(p$regions$entries, names = p$regions$name)
