# Builds small ELF files, and resolves addresses in them.

skip_without_tools <- function(...) {
  testthat::skip_if_not(Sys.info()[["sysname"]] == "Linux", "nprof reads ELF only on Linux")
  for (tool in c(...)) testthat::skip_if(!nzchar(Sys.which(tool)), paste(tool, "is not installed"))
}

elf_tool <- function(tool, ..., input = NULL) {
  skip_without_tools(tool)
  output <- suppressWarnings(
    system2(tool, shQuote(c(...)), stdout = TRUE, stderr = TRUE, input = input)
  )
  if (!is.null(attr(output, "status"))) stop(paste(c(tool, output), collapse = "\n"))
  output
}

elf_source <- function(name) normalizePath(testthat::test_path("fixtures", "symbols", name))

# A fresh copy, in a folder of its own, of a library that is compiled only once.
elf_library <- local({
  built <- list()
  function(source, flags = c("-g", "-O2"), compiler = "gcc") {
    key <- paste(c(compiler, source, flags), collapse = " ")
    if (is.null(built[[key]])) {
      path <- tempfile()
      objects <- paste0(path, seq_along(source), ".o")
      is_link_flag <- startsWith(flags, "-Wl,")
      sources <- elf_source(source)
      # gfortran writes its module files where it runs.
      withr::with_dir(tempdir(), for (i in seq_along(source)) {
        elf_tool(compiler, "-c", "-fPIC", flags[!is_link_flag], sources[[i]], "-o", objects[[i]])
      })
      # The code is never run, so it needs no OpenMP runtime.
      link_flags <- c("-shared", "-Wl,--build-id", setdiff(flags, "-fopenmp"))
      elf_tool(compiler, link_flags, objects, "-o", path)
      built[[key]] <<- path
    }
    copy <- file.path(tempfile(), "library.so")
    dir.create(dirname(copy))
    file.copy(built[[key]], copy)
    copy
  }
})

# The number of the line that a fixture labels `at: <label>`.
labelled_line <- function(path, label) grep(paste0("at: ", label, "$"), readLines(path))

elf_functions <- function(path, ...) {
  fields <- strsplit(elf_tool("nm", "--defined-only", "-S", ..., path), " ")
  fields <- Filter(function(x) length(x) == 4 && x[[3]] %in% c("T", "t", "W"), fields)
  field <- function(i) vapply(fields, `[[`, "", i)
  data.frame(raw = field(4), start = from_hex(field(1)), size = from_hex(field(2)))
}

from_hex <- function(text) as.numeric(paste0("0x", text))

# The address of every byte of the functions whose linker names match.
code_addresses <- function(path, pattern = "") {
  functions <- elf_functions(path)
  functions <- functions[grepl(pattern, functions$raw), ]
  unique(rep(functions$start, functions$size) + sequence(functions$size) - 1)
}

# A row for each frame, outermost first, with the file's qualities as attributes.
resolve_frames <- function(path, addresses, starts = 0, identity = 0, bias = 0,
                           debuginfod = FALSE) {
  starts <- rep_len(starts, length(addresses))
  found <- .Call(C_resolve_addresses, path, addresses, starts, identity, bias, debuginfod)
  if (is.null(found)) {
    return(NULL)
  }
  frames <- bind_rows(found$frames)
  frames$address <- rep(addresses, vapply(found$frames, function(x) length(x$name), 0L))
  structure(frames, quality = unlist(found[-1]))
}

outer_names <- function(...) {
  frames <- resolve_frames(...)
  frames$name[!frames$inlined]
}

# Moves the debug data to `debug`, and leaves a link to it.
split_debug <- function(path, debug = paste0(path, ".debug"), ...) {
  dir.create(dirname(debug), showWarnings = FALSE)
  elf_tool("objcopy", "--only-keep-debug", ..., path, debug)
  elf_tool("objcopy", "--strip-all", paste0("--add-gnu-debuglink=", debug), path)
  debug
}

build_id <- function(path) {
  sub(".*: ", "", grep("Build ID", elf_tool("readelf", "-n", path), value = TRUE))
}

# A library, the addresses of its code, and what they resolve to while it is whole.
whole_library <- function(source = "chain.c", ...) {
  path <- elf_library(source, ...)
  addresses <- code_addresses(path)
  list(path = path, addresses = addresses, frames = resolve_frames(path, addresses))
}

expect_whole <- function(library, ...) {
  testthat::expect_true(any(library$frames$inlined))
  testthat::expect_equal(resolve_frames(library$path, library$addresses, ...), library$frames)
}

expect_no_lines <- function(library, ...) {
  testthat::expect_true(all(is.na(resolve_frames(library$path, library$addresses, ...)$file)))
}

# Each address's frames as "file:line" text, innermost first.
our_chains <- function(path, addresses) {
  frames <- resolve_frames(path, addresses)
  place <- paste0(basename(frames$file), ":", frames$line)
  unname(lapply(split(place, factor(frames$address, addresses)), rev))
}

their_chains <- function(tool, path, addresses) {
  output <- elf_tool(tool, "-a", "-i", "-s", "-e", path, input = sprintf("0x%x", addresses))
  is_address <- startsWith(output, "0x")
  place <- sub("^([^:]*:[0-9]+).*", "\\1", output[!is_address])
  unname(split(place, cumsum(is_address)[!is_address]))
}
