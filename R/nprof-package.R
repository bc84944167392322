# The package's help page and its compiled code.

#' @keywords internal
#' @useDynLib nprof, .registration = TRUE, .fixes = "C_"
"_PACKAGE"
