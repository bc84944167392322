# Finds the user's native source files, and keeps their text as it was compiled. Runs once, on the
# machine that recorded the profile.

source_bytes_max <- 16 * 2^20
path_bytes_max <- 4000

is_path <- function(text) !is.na(text) & validUTF8(text) & nchar(text, "bytes") < path_bytes_max

# A relative path in debug data is relative to some build folder, never to R's working directory.
is_local_path <- function(path) {
  is_path(path) & startsWith(path, "/")
}

is_on_disk <- function(path) {
  found <- is_local_path(path)
  found[found] <- file.exists(path[found])
  found
}

is_within <- function(path, folders) {
  !is.na(path) & Reduce(`|`, lapply(paste0(folders, "/"), startsWith, x = path))
}

#' Give native frames the paths that the user knows, and add those files to `sources`
#' @param p A fresh profile.
#' @noRd
keep_sources <- function(p) {
  if (nrow(p$frames) == 0) {
    return(p)
  }
  fns <- p$functions
  # Definitions, then executing lines.
  fn <- c(seq_len(nrow(fns)), p$frames$fn)
  file <- c(fns$file, p$frames$file)
  line <- c(fns$line, p$frames$line)
  files <- classify_files(unique(file[fns$kind[fn] == "native"]))
  is_copy <- has_pattern(files$file, source_cpp_pattern)
  wanted <- files$file[is_path(files$file) & (is_copy | !(files$foreign | files$generated))]
  is_user_code <- fns$kind == "native" & !has_pattern(fns$name, source_cpp_glue_pattern)
  rows <- which(is_user_code[fn] & file %in% wanted)

  found <- list()
  for (in_library in split(rows, fns$library[fn[rows]])) {
    build <- describe_build(p, fns$library[[fn[[in_library[[1]]]]]])
    if (is.null(build)) next
    for (in_file in split(in_library, match(file[in_library], wanted))) {
      defined <- take_rows(fns, in_file[in_file <= nrow(fns)])
      source <- find_source(file[[in_file[[1]]]], build, defined)
      if (is.null(source)) next
      is_appended <- (line[in_file] > source$lines) %in% TRUE
      file[in_file[!is_appended]] <- source$file
      found[[length(found) + 1]] <- source
    }
  }
  p$sources <- take_rows(p$sources, !has_pattern(p$sources$file, generated_file_pattern))
  if (length(found) == 0) {
    return(p)
  }
  p$functions$file <- file[seq_len(nrow(fns))]
  p$frames$file <- file[-seq_len(nrow(fns))]
  merged <- merge_rows(p$functions, c("name", "kind", "library", "file"))
  p$functions <- merged$rows
  p$frames$fn <- merged$id[p$frames$fn]
  add_sources(p, bind_rows(found))
}

# A source file, with its `text` or else the `problem`. Past `lines`, its copy holds only glue.
new_source <- function(file, text = NA_character_, problem = NA_character_, lines = Inf) {
  list(file = file, text = text, problem = problem, lines = lines)
}

add_sources <- function(p, found) {
  found <- merge_rows(found, c("file", "text"))$rows
  # Two builds of one file: no one text fits the lines of both.
  found$problem[found$file %in% found$file[duplicated(found$file)]] <- "unproven"
  found <- take_rows(found, !duplicated(found$file) & !found$file %in% p$sources$file)
  kept <- is.na(found$problem)
  p$sources <- bind_rows(list(p$sources, take_rows(found, kept)))
  reasons <- c(
    changed = "it has changed since its library was built. Rebuild it and profile again.",
    unproven = paste(
      "its library has been replaced or deleted, so the file may have changed since.",
      "Keep the build (for cpp_source(), pass `clean = FALSE`) and profile again."
    ),
    large = paste0("it is larger than ", source_bytes_max / 2^20, " MB."),
    unreadable = "it could not be read."
  )
  notes <- paste0(
    "The text of ", found$file[!kept], " was not kept: ", reasons[found$problem[!kept]],
    recycle0 = TRUE
  )
  p$notes <- bind_rows(list(p$notes, list(topic = rep("sources", length(notes)), text = notes)))
  p
}

#' What is known of how a library was built
#' @return `NULL` for a library that is not on this machine's disk or is the system's. Else its
#'   `path`; whether that `is_current`, still holding what was sampled; a time at which its sources
#'   were as compiled (`built`, or `NA`); and the `roots` that its relative paths may start from.
#' @noRd
describe_build <- function(p, library) {
  paths <- p$libraries$path[p$libraries$library %in% library]
  path <- paths[1]
  home <- library_homes(path)
  if (!is_local_path(path) || home$package %in% "nprof" ||
    (is.na(home$package) && !own_loose_libraries(path, has_sources = TRUE))) {
    return(NULL)
  }
  roots <- if (is.na(home$package)) dirname(path) else source_folders(home)
  c(list(path = path, package = home$package, roots = roots), build_time(paths, p$info$started))
}

build_time <- function(paths, started) {
  built <- as.double(min(file.mtime(paths)))
  is_temporary <- all(is_within(paths, c(tempdir(), normalizePath(tempdir(), mustWork = FALSE))))
  # Rcpp, cpp11 and pkgload give each build a new path. Any other that was made during the profile
  # may have replaced the one that was sampled.
  is_one_off <- all(has_pattern(paths, one_off_pattern))
  is_current <- !is.na(built) && (is_one_off || !isTRUE(built > started))
  if (!is.na(built) && !is_current) built <- started
  # Whatever was in R's temporary folder was built after R started.
  if (is.na(built) && is_temporary) built <- as.double(Sys.time()) - proc.time()[["elapsed"]]
  list(is_current = is_current, built = built)
}

# Where a package's sources are, if pkgload or its installer says so.
source_folders <- function(home) {
  origin <- package_origin(home$root)
  root <- if (is_in_development(home$package)) {
    home$root
  } else if (identical(origin[["RemoteType"]], "local")) {
    sub("^local::", "", origin[c("RemoteUrl", "RemotePkgRef")])
  }
  root <- root[!is.na(root)]
  c(file.path(root, "src"), root)
}

#' The file that was compiled as `file`, as new_source() gives it, or `NULL`
#' @param defined The sampled functions that `file` defines.
#' @noRd
find_source <- function(file, build, defined) {
  if (has_pattern(file, source_cpp_pattern)) {
    find_source_cpp(file, build)
  } else if (has_pattern(file, cpp_source_pattern) && dirname(file) == dirname(build$path)) {
    find_cpp_source(file, build, defined)
  } else if (is_on_disk(file)) {
    read_source(if (has_pattern(file, "/[.][.]?/")) normalizePath(file) else file, build)
  } else {
    find_moved_source(file, build, defined)
  }
}

find_moved_source <- function(file, build, defined) {
  # Installers build a package in a temporary copy of its folder.
  copied <- regexpr(paste0("/", build$package, "/src/"), file, fixed = TRUE)
  if (copied > 0) file <- substring(file, copied + attr(copied, "match.length"))
  candidates <- if (!startsWith(file, "/")) file.path(build$roots, file)
  candidates <- Filter(function(x) is_on_disk(x) && defines(x, defined), candidates)
  if (length(candidates) > 0) read_source(normalizePath(candidates[[1]]), build)
}

# Whether each function's name stands on the line where the debug data says that it is defined.
defines <- function(path, defined) {
  lines <- read_lines(path, min(file.size(path), source_bytes_max))
  word <- sub(".*::", "", valid_text(defined$name))
  checked <- !is.na(defined$line) & has_pattern(word, "^[A-Za-z0-9_]+$")
  has_word <- function(word, line) grepl(word, lines[line], ignore.case = TRUE)
  !is.null(lines) && all(as.logical(Map(has_word, word[checked], defined$line[checked])))
}

# The lines in the first `bytes` of a file, as UTF-8, or NULL. Pipes and devices have no size.
read_lines <- function(path, bytes) {
  content <- if (isTRUE(bytes > 0)) {
    tryCatch(readBin(path, "raw", bytes), error = function(e) NULL, warning = function(w) NULL)
  }
  if (is.null(content)) {
    return(NULL)
  }
  connection <- rawConnection(content)
  on.exit(close(connection))
  valid_text(readLines(connection, warn = FALSE, encoding = "UTF-8", skipNul = TRUE))
}

#' @param file What to call the source.
#' @param glue_bytes How much was appended to it, in the copy at `path`.
#' @noRd
read_source <- function(path, build, file = path, glue_bytes = 0) {
  info <- file.info(path, extra_cols = FALSE)
  if (!isTRUE(as.double(info$mtime) <= build$built)) {
    return(new_source(file, problem = if (build$is_current) "changed" else "unproven"))
  }
  if (info$size > source_bytes_max) {
    return(new_source(file, problem = "large"))
  }
  lines <- read_lines(path, info$size - glue_bytes)
  if (is.null(lines)) {
    return(new_source(file, problem = "unreadable"))
  }
  text <- paste0(lines, "\n", collapse = "")
  new_source(file, text, lines = if (glue_bytes > 0) length(lines) else Inf)
}
