# The package's help page and its compiled code.

#' @aliases nprof-package NULL
#' @keywords internal
#' @useDynLib nprof, .registration = TRUE, .fixes = "C_"
"_PACKAGE"
