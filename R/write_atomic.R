# Replaces a file all at once, or not at all.

max_symlink_hops <- 40L

#' Write a file through a temporary one beside it
#' @param content Bytes, or lines of UTF-8 text.
#' @param gzip Whether to compress it.
#' @noRd
write_atomically <- function(content, path, gzip = FALSE) {
  force(content)
  target <- writable_target(path)
  replaces <- file.exists(target)

  temporary <- tempfile(".nprof-", normalizePath(dirname(target)))
  on.exit(unlink(temporary, expand = FALSE))
  problem <- first_problem({
    # Before the content, which may be private.
    if (file.create(temporary) && replaces) {
      Sys.chmod(temporary, file.mode(target), use_umask = FALSE)
    }
    if (gzip) write_gzip(content, temporary) else write_and_close(content, file(temporary))
  })
  if (is.null(problem)) problem <- first_problem(file.rename(temporary, target))
  if (!is.null(problem)) {
    abort_write(path, problem, ". Check the folder's free space and permissions")
  }
}

abort_write <- function(path, ...) {
  abort("write", "Could not write '", path, "': ", ..., ". Nothing there was changed.")
}

# The file that writing to `path` would replace or create.
writable_target <- function(path) {
  fail <- function(...) abort_write(path, ...)
  target <- follow_symlinks(path.expand(path), fail)
  if (!dir.exists(dirname(target))) fail("the folder '", dirname(target), "' does not exist")
  replaces <- file.exists(target)
  # A rename would replace a device or a read-only file, which writing to it would not.
  if (replaces && !.Call(C_is_regular_file, target)) fail("it is not a regular file")
  if (replaces && file.access(target, 2) != 0) fail("it is read-only")
  target
}

# The last link may point at a file that does not exist yet, so normalizePath() will not do.
follow_symlinks <- function(path, fail) {
  for (hop in seq_len(max_symlink_hops)) {
    link <- Sys.readlink(path)
    if (is.na(link) || !nzchar(link)) {
      return(path)
    }
    path <- if (startsWith(link, "/")) link else file.path(dirname(path), link)
  }
  fail("its symbolic links form a loop")
}

write_and_close <- function(content, connection) {
  on.exit(close(connection))
  open(connection, "wb")
  if (is.raw(content)) {
    writeBin(content, connection)
  } else {
    writeLines(content, connection, useBytes = TRUE)
  }
}

# gzfile() is silent about errors in closing. A whole file ends in the size of its content.
write_gzip <- function(content, path) {
  write_and_close(content, gzfile(path, compression = 3))
  bytes <- if (is.raw(content)) length(content) else sum(nchar(content, "bytes") + 1)
  connection <- file(path, "rb")
  on.exit(close(connection))
  seek(connection, max(0, file.size(path) - 4))
  if (!identical(readBin(connection, "raw", 4), as.raw(bytes %/% 256^(0:3) %% 256))) {
    stop("the file was cut short")
  }
}
