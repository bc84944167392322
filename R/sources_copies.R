# Traces the temporary copies that Rcpp and cpp11 compile back to the user's files.

# sourceCpp() compiles a copy with glue appended, and overwrites that copy on the next build.
find_source_cpp <- function(copy, build) {
  builds <- source_cpp_builds(dirname(dirname(copy)))
  row <- match(basename(dirname(copy)), basename(builds$folder))
  if (is.na(row)) {
    # Its cache has been cleaned. The lines are still the user's, but their place is unknown.
    return(new_source(paste0("<", basename(copy), ">"), problem = "unproven"))
  }
  if (build$is_current) {
    read_source(copy, build, builds$file[[row]], builds$glue_bytes[[row]])
  } else {
    read_source(builds$original[[row]], build, builds$file[[row]])
  }
}

# Rcpp's record of its builds, or NULL.
source_cpp_builds <- function(cache_folder) {
  describe <- function(entry) {
    build <- entry$dynlib
    list(
      folder = build$buildDirectory, original = build$cppSourcePath, from_code = nzchar(entry$code),
      name = c(build$exportedFunctions, build$modules, "code")[[1]],
      glue_bytes = nchar(build$generatedCpp, "bytes")
    )
  }
  saved <- new.env()
  builds <- tryCatch(
    {
      load(file.path(cache_folder, "cache.rds"), saved)
      bind_rows(lapply(saved$cache, describe))
    },
    error = function(e) NULL, warning = function(w) NULL
  )
  if (is.null(builds)) {
    return(list(folder = character()))
  }
  labels <- sprintf("<%s.cpp>", make.unique(builds$name[builds$from_code], "-"))
  builds$file <- replace(builds$original, builds$from_code, labels)
  builds
}

# cpp11::cpp_source() compiles a copy, which it may number and by default deletes, and does not
# record the original. A file of that name in the working directory has to be shown to be it.
find_cpp_source <- function(copy, build, defined) {
  names <- unique(c(basename(copy), sub("_[0-9]+([.][a-z]+)$", "\\1", basename(copy))))
  candidates <- Filter(is_on_disk, file.path(getwd(), c(names, file.path("src", names))))
  is_code <- has_pattern(copy, "/code_[0-9a-f]+[.]cpp$") && nrow(defined) > 0
  unplaced <- if (is_code) sprintf("<%s.cpp>", defined$name[order(defined$line)][[1]]) else copy
  if (is_on_disk(copy)) {
    same <- candidates[tools::md5sum(candidates) %in% tools::md5sum(copy)]
    return(read_source(copy, build, c(same, unplaced)[[1]]))
  }
  candidates <- Filter(function(x) nrow(defined) > 0 && defines(x, defined), candidates)
  if (length(candidates) > 0) {
    read_source(candidates[[1]], build)
  } else {
    new_source(unplaced, problem = "unproven")
  }
}
