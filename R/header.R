# Copying nprof.h into a project.

#' Copy the header for regions in C, C++ and Fortran
#'
#' With its own copy of `nprof.h`, a package can mark regions and not depend on nprof at all, even
#' to build. Later versions of nprof still serve an old copy. See `vignette("regions", "nprof")`.
#'
#' @param path A folder, or the file to write if it ends in `.h`. An earlier copy is replaced. For a
#'   package's top folder, the header goes in its `src`.
#' @return The path of the copy, invisibly.
#' @export
#' @examples
#' header <- use_nprof(tempdir())
#' writeLines(readLines(header, 22))
#' unlink(header)
use_nprof <- function(path = "src") {
  check_string(path)
  if (file.exists(file.path(path, "DESCRIPTION"))) path <- file.path(path, "src")
  if (!endsWith(path, ".h") || dir.exists(path)) path <- file.path(path, "nprof.h")
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  old <- writable_target(path)
  if (file.exists(old) && !any(readLines(old, warn = FALSE) == "#define NPROF_H")) {
    abort_write(path, "it is not a copy of nprof.h. Choose another `path`")
  }
  header <- system.file("include", "nprof.h", package = "nprof", mustWork = TRUE)
  write_atomically(readLines(header), path)
  message("Wrote '", path, "'. Use it with #include \"", basename(path), "\".")
  invisible(path)
}
