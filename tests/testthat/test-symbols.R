skip_unless_sampling()
skip_without_tools("gcc")

builds <- list(
  "gcc, DWARF 4" = list(flags = c("-gdwarf-4", "-O2")),
  "gcc, DWARF 5" = list(flags = c("-gdwarf-5", "-O2")),
  "gcc, compressed" = list(flags = c("-g", "-gz", "-O2")),
  "gcc, link-time optimised" = list(flags = c("-g", "-O2", "-flto")),
  "clang, DWARF 4" = list(flags = c("-gdwarf-4", "-O2"), compiler = "clang"),
  "clang, DWARF 5" = list(flags = c("-gdwarf-5", "-O2"), compiler = "clang")
)
build <- function(source, how) do.call(elf_library, c(list(source), builds[[how]]))

cpp_functions <- c(
  paste0("geo::Grid::", c(
    "Grid", "~Grid", "apply", "operator<", "operator<<", "operator()", "operator unsigned long",
    "operator delete[]"
  )),
  "geo::ordered", "geo::ordered::{lambda}", "geo::tagged", "geo::file_static", "geo::Huge::run",
  "geo::(anonymous namespace)::Hidden::method", "geo::threads", "use_all", "use_all::{lambda}"
)

for (how in names(builds)) {
  test_that(paste("an inline chain has its names and lines:", how), {
    path <- build("chain.c", how)
    source <- elf_source("chain.c")
    line <- function(labels) vapply(labels, labelled_line, 0L, path = source, USE.NAMES = FALSE)
    frames <- resolve_frames(path, code_addresses(path, "^outer$"))
    chain <- frames[frames$address == max(frames$address[frames$name == "inner"]), ]
    expect_equal(chain$name, c("outer", "middle", "inner"))
    expect_equal(chain$inlined, c(FALSE, TRUE, TRUE))
    expect_equal(chain$line, line(paste(chain$name, "calls")))
    expect_equal(chain$defined_at, line(chain$name))
    expect_equal(unique(c(chain$file, chain$defined_in)), source)
    expect_equal(attr(frames, "quality")[-1], c(names = TRUE, lines = TRUE, unoptimised = FALSE))
  })

  test_that(paste("C++ names are short and qualified:", how), {
    path <- build("names.cpp", how)
    frames <- resolve_frames(path, code_addresses(path, "^_Z"))
    expect_setequal(frames$name[!frames$inlined], cpp_functions)
    expect_setequal(frames$name[frames$inlined], c(
      "geo::inlined_static", "geo::(anonymous namespace)::Hidden::inlined_method",
      "use_all::{lambda}"
    ))
    symbol <- function(name) unique(frames$symbol[frames$name == name])
    expect_equal(
      symbol("geo::Grid::apply"),
      "int geo::Grid<double, 2>::apply<int>(int, double (*)(geo::Grid<double, 2> const&))"
    )
    expect_equal(symbol("geo::file_static"), "geo::file_static(int)")
    expect_gt(nchar(symbol("geo::Huge::run")), 2000)
  })
}

test_that("a symbol table alone gives the same C++ names", {
  for (compiler in c("gcc", "clang")) {
    path <- elf_library("names.cpp", "-O2", compiler)
    frames <- resolve_frames(path, code_addresses(path, "^_Z"))
    expect_setequal(frames$name, cpp_functions)
    expect_equal(attr(frames, "quality")[c("names", "lines")], c(names = TRUE, lines = FALSE))
  }
})

test_that("every function that libstdc++ exports has a short name", {
  path <- normalizePath(elf_tool("g++", "-print-file-name=libstdc++.so"))
  functions <- elf_functions(path, "-D")
  names <- outer_names(path, functions$start[startsWith(functions$raw, "_Z")])
  expect_gt(length(names), 1000)
  expect_false(anyNA(names))
  plain <- gsub("operator[^ ]+$|\\(anonymous namespace\\)", "", names)
  expect_equal(grep("[<>(@]|^_Z|abi:|__cxx11", plain, value = TRUE), character())
  expect_true("std::basic_string::append" %in% names)
})

test_that("lines and inline chains agree with eu-addr2line and addr2line", {
  path <- elf_library(c("library.cpp", "chain.c"))
  code <- code_addresses(path, "^_Z|^outer$")
  addresses <- withr::with_seed(1, sample(code, 1000))
  ours <- our_chains(path, addresses)
  expect_gt(max(lengths(ours)), 5)
  # binutils 2.40 misreads the file of some DWARF 5 rows, so compare its numbers only.
  numbers <- function(chains) lapply(chains, sub, pattern = ".*:", replacement = "")
  expect_equal(numbers(ours), numbers(their_chains("addr2line", path, addresses)))

  # eu-addr2line gives the chain at the start of an address's row in the line table, where a
  # different call may have been inlined. So ask it about those starts.
  rows <- elf_tool("readelf", "--debug-dump=decodedline", "--wide", path)
  starts <- intersect(as.numeric(regmatches(rows, regexpr("0x[0-9a-f]+", rows))), code)
  expect_gt(length(starts), 200)
  expect_equal(our_chains(path, starts), their_chains("eu-addr2line", path, starts))
})

test_that("clones count as their source function", {
  for (flags in list(c("-g", "-O2"), "-O2")) {
    path <- elf_library("chain.c", flags)
    for (clone in c("has_cold_part[.]cold", "private_helper[.]")) {
      frames <- resolve_frames(path, code_addresses(path, clone))
      expect_equal(unique(c(frames$name, frames$symbol)), sub("\\[.*", "", clone))
    }
  }
})

test_that("an OpenMP region counts as the function that it is written in", {
  functions <- c(chain.c = "parallel_sum", names.cpp = "geo::threads", solver.f90 = "solver::relax")
  for (source in names(functions)) {
    for (compiler in if (source == "solver.f90") "gfortran" else c("gcc", "clang")) {
      for (level in c("-O0", "-O2")) {
        path <- elf_library(source, c("-g", level, "-fopenmp"), compiler)
        frames <- resolve_frames(path, code_addresses(path, "[.]_?omp_"))
        expect_equal(unique(frames$name), functions[[source]])
        expect_equal(unique(frames$defined_in), elf_source(source))
        expect_true(labelled_line(elf_source(source), "parallel") %in% frames$line)
      }
    }
    path <- elf_library(source, c("-O2", "-fopenmp"))
    expect_equal(unique(outer_names(path, code_addresses(path, "[.]_omp_"))), functions[[source]])
  }
})

test_that("Fortran loses its decoration, and C keeps its underscore", {
  for (level in c("-g", "-g0", "-s")) {
    path <- elf_library("solver.f90", c(level, "-O2"), "gfortran")
    frames <- resolve_frames(path, elf_functions(path, "-D")$start)
    expect_setequal(
      paste(frames$name, frames$symbol),
      c("solver::relax __solver_MOD_relax", "smooth smooth_", "bound bound")
    )
    path <- elf_library("chain.c", c(level, "-O2"))
    names <- outer_names(path, elf_functions(path, "-D")$start)
    expect_true("wrapped_" %in% names)
    # With no symbol table, nothing tells this one from Fortran.
    if (level != "-s") expect_true("ends_in_" %in% names)
  }
})

test_that("an alias takes its plain public name", {
  for (level in c("-g", "-g0", "-s")) {
    path <- elf_library("chain.c", c(level, "-O2"))
    functions <- elf_functions(path, "-D")
    expect_equal(outer_names(path, functions$start[functions$raw == "old_twice"]), "twice")
  }
  libc <- normalizePath(elf_tool("gcc", "-print-file-name=libc.so.6"))
  functions <- elf_functions(libc, "-D")
  wanted <- c("malloc", "free", "write", "qsort", "pthread_mutex_lock")
  starts <- functions$start[match(wanted, sub("@.*", "", functions$raw))]
  expect_equal(outer_names(libc, starts), wanted)
})

test_that("a symbol with no size names only the function that starts at it", {
  path <- elf_library("chain.c", "-O2")
  start <- from_hex(sub(" .*", "", grep(" sizeless$", elf_tool("nm", path), value = TRUE)))
  expect_equal(outer_names(path, start + c(0, 4, 4), c(0, start, start + 4)), c(NA, "sizeless", NA))
})

test_that("stripping loses names and changes none", {
  for (source in c("library.cpp", "names.cpp", "solver.f90")) {
    path <- elf_library(source)
    exported <- elf_functions(path, "-D")$start
    code <- range(code_addresses(path))
    addresses <- as.numeric(seq(code[[1]], code[[2]]))
    before <- outer_names(path, addresses)
    elf_tool("strip", path)
    frames <- resolve_frames(path, addresses)
    named <- !is.na(frames$name)
    expect_equal(frames$name[named], before[named])
    expect_true(all(named[addresses %in% exported]))
    expect_false(any(attr(frames, "quality")))
  }
})

test_that("a stub is named after the function that it jumps to", {
  skip_if_not(R.version$arch == "x86_64")
  for (flags in list("-Wl,-z,lazy", "-Wl,-z,now", c("-fcf-protection", "-Wl,-z,ibtplt"))) {
    path <- elf_library("chain.c", c("-O2", "-s", flags))
    labels <- grep("^[0-9a-f]+ <[a-z_]+@plt>:$", elf_tool("objdump", "-d", path), value = TRUE)
    labels <- grep("wrapped|__cxa|outside|complain", labels, value = TRUE)
    expect_gte(length(labels), 3)
    expect_equal(
      outer_names(path, from_hex(sub(" .*", "", labels)) + 5), sub(".*<(.*)>:", "\\1", labels)
    )
  }
})

test_that("a function that the linker dropped lends no name and no line", {
  path <- elf_library("dropped.c", c("-g", "-O1", "-ffunction-sections", "-Wl,--gc-sections"))
  frames <- resolve_frames(path, c(code_addresses(path, "^kept$"), 64))
  expect_equal(unique(frames$name), c("kept", NA))
  expect_false(any(frames$line %in% 6:8))
})

test_that("-O0 is reported only where the compiler's flags prove it", {
  unoptimised <- function(flags, compiler = "gcc") {
    path <- elf_library("chain.c", c("-g", flags), compiler)
    attr(resolve_frames(path, code_addresses(path, "^outer$")), "quality")[["unoptimised"]]
  }
  expect_true(unoptimised(c("-O2", "-O0")))
  expect_true(unoptimised(character()))
  expect_false(unoptimised(c("-O0", "-O2")))
  expect_false(unoptimised(c("-O2", "-gno-record-gcc-switches")))
  expect_false(unoptimised("-O2", "clang"))
  expect_true(unoptimised(c("-O0", "-grecord-command-line"), "clang"))
})

test_that("a library that is only in memory has its exported names", {
  regions <- function(name) {
    lines <- readLines("/proc/self/maps")
    fields <- do.call(rbind, strsplit(lines[endsWith(lines, name)], "[- ]+"))
    data.frame(start = from_hex(fields[, 1]), end = from_hex(fields[, 2]))
  }
  memory <- function(start, bytes) {
    connection <- file("/proc/self/mem", "rb", raw = TRUE)
    on.exit(close(connection))
    seek(connection, start)
    readBin(connection, "raw", bytes)
  }
  copy <- withr::local_tempfile()
  for (style in c("gnu", "sysv")) {
    path <- normalizePath(elf_library("solver.f90", paste0("-Wl,--hash-style=", style), "gfortran"))
    dyn.load(path)
    bias <- min(regions(path)$start)
    image <- raw()
    for (segment in strsplit(grep("LOAD", elf_tool("readelf", "-lW", path), value = TRUE), " +")) {
      load <- as.list(stats::setNames(as.numeric(segment[c(3, 4, 6)]), c("offset", "at", "bytes")))
      image[load$offset + seq_len(load$bytes)] <- memory(bias + load$at, load$bytes)
    }
    dyn.unload(path)
    writeBin(image, copy)
    names <- outer_names(copy, elf_functions(path, "-D")$start, bias = bias)
    expect_setequal(names, c("solver::relax", "smooth", "bound"))
  }

  vdso <- regions("[vdso]")
  writeBin(memory(vdso$start, vdso$end - vdso$start), copy)
  names <- outer_names(copy, as.numeric(seq(0, vdso$end - vdso$start)), bias = vdso$start)
  expect_match(names[!is.na(names)], "clock_gettime$", all = FALSE)
})
