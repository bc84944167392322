# Decides which frames are the user's own code, and which native frames are plumbing. Runs once, on
# the machine that recorded the profile.

# What is in the folders that Rcpp::sourceCpp() and cpp11::cpp_source() build in, and that pkgload
# copies a library to.
source_cpp_pattern <- "/sourcecpp_[0-9a-f]+/[^/]+$"
cpp_source_pattern <- "/Rtmp[^/]*/file[0-9a-f]+/src/[^/]+$"
pkgload_pattern <- "/pkgload[^/]*/[^/]+$"
one_off_pattern <- paste(source_cpp_pattern, cpp_source_pattern, pkgload_pattern, sep = "|")

base_packages <- c(
  "base", "compiler", "graphics", "grDevices", "grid", "methods", "parallel", "splines", "stats",
  "stats4", "tcltk", "tools", "utils"
)

system_library_pattern <- "^/(usr/(local/)?)?(lib(32|64|exec)?|bin)/|^/nix/store/"
system_file_pattern <- paste0(
  "^/usr/(local/)?(include|lib(32|64)?|share)/|^/usr/src/debug/|^/nix/store/|",
  "^/usr/local/src/conda(-prefix)?/|^/(opt|cvmfs)/.*/include/|/include/c[+][+]/|/sysroot/|",
  "/lib(64)?/(gcc|clang)/|(?<![^/])(nprof[.]h|<built-in>|<artificial>)$"
)
# keep_sources() has moved the user's lines out of the copy that sourceCpp() compiles.
generated_file_pattern <- paste0(
  "RcppExports[.](cpp|h|R)$|(?<![^/])cpp11[.](cpp|R)$|", source_cpp_pattern
)
# A package's own headers are in its `inst` or `src`.
others_header_pattern <- "(?<!/inst|/src)/include/"
header_file_pattern <- "[.](h|hh|hpp|hxx|tcc|ipp|inl)$|/[^./]*+$"

foreign_name_pattern <- paste0(
  "^(Rcpp|RcppParallel|RcppThread|arma|Eigen|std|__gnu_cxx|__cxxabiv1|cpp11|tbb|tthread|boost|",
  "stan|tinyformat|nprof)::|^nprof_|^_GLOBAL__|^__static_initialization|@plt$"
)
source_cpp_glue_pattern <- "^sourceCpp_[0-9]+_"
call_machinery_pattern <- paste0(
  "^(Rcpp::(internal::)?(unwindProtect|Rcpp_fast_eval|Rcpp_eval|maybeJump|call_impl|call$|",
  "Function_Impl::(operator[(]|invoke)|(const_|Pointer_)?Cpp(Function|Method)|class_::invoke)|",
  "CppMethod__invoke|InternalFunction_invoke|Module__invoke|",
  "cpp11::(unwind_protect|detail::(closure|apply)|protect::function|function::operator[(]))"
)

# Names and paths come from other people's files, and need not be valid text.
has_pattern <- function(text, pattern) {
  distinct <- unique(text)
  grepl(pattern, distinct, perl = TRUE, useBytes = TRUE)[match(text, distinct)]
}

#' Fill in `package`, `own` and `plumbing`
#' @param p A fresh profile, after keep_sources().
#' @noRd
detect_own <- function(p) {
  if (nrow(p$frames) == 0) {
    return(p)
  }
  homes <- library_homes(p$libraries$path)
  p$libraries$package <- homes$package
  fns <- p$functions
  is_native <- fns$kind == "native"
  library <- replace(match(fns$library, p$libraries$library), !is_native, NA)
  fns$package[is_native] <- homes$package[library[is_native]]
  p$functions <- fns

  fn <- p$frames$fn
  file <- frame_files(p)
  files <- classify_files(unique(file))
  at <- match(file, files$file)
  has_sources <- seq_along(homes$package) %in% library[fn[files$editable[at]]]
  packages <- own_packages(fns$package[fns$kind == "R"], homes, has_sources)
  is_own_library <- homes$package %in% packages |
    (is.na(homes$package) & own_loose_libraries(p$libraries$path, has_sources))

  glue <- is_native & is_glue(fns)
  is_own_r <- fns$kind == "R" & (is.na(fns$package) | fns$package %in% packages)
  is_own_r[generated_wrappers(p, glue)] <- FALSE
  is_own_native <- library %in% which(is_own_library) & !glue
  is_borrowed <- files$foreign[at] & !(files$package[at] == fns$package[fn]) %in% TRUE
  is_borrowed[is.na(file)] <- has_pattern(fns$name[fn[is.na(file)]], foreign_name_pattern)
  is_bare_top <- (fns$name == top_level)[fn] & is.na(p$frames$line)
  own <- !files$generated[at] &
    ((is_own_r[fn] & !is_bare_top) | (is_own_native[fn] & !is_borrowed))

  in_header <- has_pattern(fns$file, header_file_pattern)[fn] |
    (is.na(fns$file)[fn] & files$foreign[at])
  machinery <- glue | (is_native & has_pattern(fns$name, call_machinery_pattern))
  p$frames$own <- own
  p$frames$plumbing <- p$frames$plumbing | (!own & (machinery[fn] | (p$frames$inlined & in_header)))
  p
}

#' Whose each source file is
#' @return For each `file`: whether it is `generated` glue; whether it is `foreign`, as a system's
#'   or an installed `package`'s header is; and whether it is `editable`, being neither and on disk.
#' @noRd
classify_files <- function(file) {
  generated <- has_pattern(file, generated_file_pattern)
  foreign <- has_pattern(file, system_file_pattern) | is_within(file, R.home("include"))
  package <- rep(NA_character_, length(file))
  included <- which(is_local_path(file) & has_pattern(file, "/include/"))
  prefix <- sub("/include/.*", "", file[included])
  installed <- file.exists(paste0(prefix, "/Meta/package.rds", recycle0 = TRUE))
  package[included[installed]] <- basename(prefix[installed])
  # A folder that is gone was on the machine that built the library, unless it is in the temporary
  # copy of a package's own sources.
  is_elsewhere <- !dir.exists(prefix) & has_pattern(file[included], others_header_pattern)
  foreign[included] <- foreign[included] | installed | is_conda(prefix) | is_elsewhere
  editable <- !generated & !foreign
  editable[editable] <- is_on_disk(file[editable])
  list(
    file = file, generated = generated, foreign = foreign, package = package, editable = editable
  )
}

is_conda <- function(prefix) dir.exists(paste0(prefix, "/conda-meta", recycle0 = TRUE))

#' The package that each shared object belongs to
#' @return Its `package` name and its `root` folder, installed or not; `NA` for none.
#' @noRd
library_homes <- function(path) {
  path[!is_local_path(path)] <- NA
  root <- sub("/(libs?(/[^/]+)?|src)/[^/]+$", "", path)
  root[!is_on_disk(paste0(root, "/DESCRIPTION", recycle0 = TRUE))] <- NA
  package <- basename(root)
  # Anyone can dyn.load() a library from a source folder; that does not load its package.
  in_source <- !is.na(root) & has_pattern(path, "/src/[^/]+$")
  root[in_source] <- package[in_source] <- NA
  # pkgload loads the library in the source folder, or a temporary copy of it.
  if (any(in_source | has_pattern(path, pkgload_pattern))) {
    for (name in Filter(is_in_development, loadedNamespaces())) {
      is_its <- is.na(root) & library_stem(basename(path)) %in% library_stem(name)
      package[is_its] <- name
      root[is_its] <- getNamespaceInfo(name, "path")
    }
  }
  list(package = package, root = root)
}

# A package's name as C spells it, from that name or its library's.
library_stem <- function(name) chartr(".", "_", sub("[.]so$", "", valid_text(name)))

is_in_development <- function(package) {
  isNamespaceLoaded(package) && !is.null(asNamespace(package)[[".__DEVTOOLS__"]])
}

# The fields of a package's DESCRIPTION that say where it came from, or NULL.
package_origin <- function(root) {
  fields <- c("Repository", "Priority", "git_url", "RemoteType", "RemoteUrl", "RemotePkgRef")
  tryCatch(
    read.dcf(file.path(root, "DESCRIPTION"), fields)[1, ],
    error = function(e) NULL, warning = function(w) NULL
  )
}

own_packages <- function(namespaces, homes, has_sources) {
  packages <- setdiff(c(namespaces, homes$package), c(NA, "base", "nprof"))
  Filter(x = packages, function(package) {
    root <- homes$root[homes$package %in% package]
    if (length(root) == 0) root <- find.package(package, quiet = TRUE)
    origin <- if (length(root) > 0) package_origin(root[[1]])
    if (is.null(origin) || origin[["Priority"]] %in% "base") {
      return(FALSE)
    }
    # Bioconductor's builds have had `git_url` for longer than `Repository`.
    is_local <- all(is.na(origin[c("Repository", "Priority", "git_url")])) &&
      origin[["RemoteType"]] %in% c(NA, "local")
    is_local || is_in_development(package) || package %in% homes$package[has_sources]
  })
}

# Whether each shared object would be the user's, if it is in no package.
own_loose_libraries <- function(path, has_sources) {
  own <- is_local_path(path) & !has_pattern(path, system_library_pattern) &
    !is_within(path, c(R.home(), normalizePath(R.home())))
  own[own] <- !is_conda(sub("/(lib|bin)/[^/]+$", "", path[own]))
  is_compiled_here <- has_pattern(path, one_off_pattern)
  unsure <- own & !has_sources & !is_compiled_here
  if (any(unsure)) {
    loaded <- vapply(getLoadedDLLs(), .subset2, "", "path")
    real <- function(x) normalizePath(x, mustWork = FALSE)
    own[unsure] <- real(path[unsure]) %in% real(loaded)
  }
  own
}

# Whether each function is an entry point that Rcpp or cpp11 generated.
is_glue <- function(fns) {
  glue <- has_pattern(fns$name, source_cpp_glue_pattern) |
    has_pattern(fns$file, generated_file_pattern)
  unsure <- which(is.na(fns$file) & startsWith(fns$name, "_") & !is.na(fns$library))
  stem <- library_stem(fns$library[unsure])
  glue[unsure] <- glue[unsure] | startsWith(fns$name[unsure], paste0("_", stem, "_"))
  glue
}

# The R functions that were generated to call `glue`. Most have no source to tell them by.
generated_wrappers <- function(p, glue) {
  fns <- p$functions
  if (!any(glue)) {
    return(integer())
  }
  fn <- p$frames$fn[p$nodes$frame]
  node <- which(glue[fn])
  entry <- fn[node]
  wrappers <- integer()
  while (length(node) > 0) {
    node <- p$nodes$parent[node]
    entry <- entry[node > 0]
    node <- node[node > 0]
    caller <- fn[node]
    is_r <- fns$kind[caller] == "R"
    # A package's entry points can be called by hand too; those of sourceCpp() cannot.
    is_pair <- endsWith(fns$name[entry], paste0("_", fns$name[caller], recycle0 = TRUE)) |
      has_pattern(fns$name[entry], source_cpp_glue_pattern)
    wrappers <- c(wrappers, caller[is_r & is_pair & is.na(fns$file[caller])])
    entry <- entry[!is_r]
    node <- node[!is_r]
  }
  wrappers
}
