# Fresh profiles made by hand, and the files that they point at.

# Writes files, named by their paths under `root`, dated a minute ago. Returns their paths.
write_files <- function(root, ...) {
  contents <- list(...)
  paths <- file.path(root, names(contents))
  for (i in seq_along(paths)) {
    dir.create(dirname(paths[[i]]), recursive = TRUE, showWarnings = FALSE)
    (if (is.raw(contents[[i]])) writeBin else writeLines)(contents[[i]], paths[[i]])
  }
  Sys.setFileTime(paths, Sys.time() - 60)
  paths
}

# A shared object that was built after every file that write_files() has written.
write_library <- function(root, name) {
  path <- do.call(write_files, c(root, stats::setNames(list("ELF"), name)))
  Sys.setFileTime(path, Sys.time() - 30)
  path
}

# Installs the outline of a package in `library`, and returns the path of its shared object.
write_package <- function(library, name, ...) {
  description <- c(paste("Package:", name), "Version: 1.0", ...)
  root <- file.path(library, name)
  write_files(root, DESCRIPTION = description)
  dir.create(file.path(root, "Meta"))
  fields <- read.dcf(file.path(root, "DESCRIPTION"))[1, ]
  saveRDS(list(DESCRIPTION = fields), file.path(root, "Meta", "package.rds"))
  write_library(root, paste0("libs/", name, ".so"))
}

local_root <- function(env = parent.frame()) {
  testthat::skip_on_os(c("windows", "mac"))
  normalizePath(withr::local_tempdir(.local_envir = env))
}

# Stacks as for text_profile(), with `{}` for `root`, finished as profile_stop() finishes them. Each
# function is defined on the line of its first frame.
finished_profile <- function(stacks, libraries = character(), root = "", parts = list()) {
  stacks <- gsub("{}", root, stacks, fixed = TRUE)
  parts$libraries <- list(library = basename(libraries), path = libraries)
  seconds <- stats::setNames(rep(1, length(stacks)), stacks)
  p <- text_profile(seconds, parts = parts) # nolint: object_usage_linter.
  p$functions$package[p$functions$kind == "native"] <- NA
  p$functions$line <- p$frames$line[match(seq_len(nrow(p$functions)), p$frames$fn)]
  check_profile(detect_own(keep_sources(p)))
}

flagged <- function(p, flag) unique(p$functions$name[p$frames$fn[p$frames[[flag]]]])
