skip_unless_sampling()
skip_without_tools("gcc")

test_that("a debug link is followed, beside the library or in .debug", {
  for (id in c("-Wl,--build-id", "-Wl,--build-id=none")) {
    for (name in c("library.debug", ".debug/library.debug", ".debug/library.so")) {
      library <- whole_library(flags = c("-g", "-O2", id))
      split_debug(library$path, file.path(dirname(library$path), name), "--compress-debug-sections")
      expect_whole(library)
    }
  }
})

test_that("a debug file from another build is refused", {
  for (id in c("-Wl,--build-id", "-Wl,--build-id=none")) {
    library <- whole_library(flags = c("-g", "-O2", id))
    other <- split_debug(elf_library("chain.c", c("-g", "-O1", id)))
    file.copy(other, split_debug(library$path), overwrite = TRUE)
    expect_no_lines(library)
  }
})

test_that("the system's debug files are found by build id", {
  libc <- normalizePath(elf_tool("gcc", "-print-file-name=libc.so.6"))
  debug <- sub("(..)(.*)", "/usr/lib/debug/.build-id/\\1/\\2.debug", build_id(libc))
  skip_if_not(file.exists(debug), "libc's debug file is not installed")
  functions <- elf_functions(libc, "-D")
  frames <- resolve_frames(libc, functions$start[grepl("^malloc(@|$)", functions$raw)])
  expect_equal(basename(frames$file[[1]]), "malloc.c")
})

test_that("debug data that dwz shares is read, but only from the matching file", {
  share <- function(library, source) {
    twin <- paste0(library$path, ".twin")
    file.copy(elf_library(source), twin)
    shared <- file.path(dirname(library$path), "shared.debug")
    elf_tool("dwz", "-m", shared, "-M", "shared.debug", library$path, twin)
    shared
  }
  library <- whole_library("names.cpp")
  shared <- share(library, "names.cpp")
  expect_whole(library)

  file.copy(share(whole_library(), "chain.c"), shared, overwrite = TRUE)
  expect_no_lines(library)
  expect_equal(outer_names(library$path, library$addresses), with(library$frames, name[!inlined]))
})

test_that("debuginfod is used only when asked for", {
  library <- whole_library()
  server <- withr::local_tempdir()
  cache <- withr::local_tempdir()
  served <- file.path(server, "buildid", build_id(library$path), "debuginfo")
  dir.create(dirname(served), recursive = TRUE)
  file.copy(library$path, served)
  elf_tool("strip", library$path)
  withr::local_envvar(DEBUGINFOD_URLS = paste0("file://", server), DEBUGINFOD_CACHE_PATH = cache)
  expect_no_lines(library)
  expect_equal(list.files(cache), character())
  withr::with_envvar(c(DEBUGINFOD_URLS = NA), expect_no_lines(library, debuginfod = TRUE))

  frames <- resolve_frames(library$path, library$addresses, debuginfod = TRUE)
  client <- sub("^[^/]*", "", grep("/libdebuginfod", readLines("/proc/self/maps"), value = TRUE))
  if (length(client) == 0) {
    skip_if_not(any(grepl("libdebuginfod", elf_tool("ldconfig", "-p"))), "no debuginfod client")
  } else {
    # conda-forge builds the client as a stub.
    skip_if_not(any(grepl("libcurl", elf_tool("readelf", "-d", client[[1]]))), "a stub client")
  }
  expect_equal(frames, library$frames)
})

test_that("a file is kept for the next profile, until its debug file comes or goes", {
  library <- whole_library()
  debug <- split_debug(library$path)
  quality <- function() {
    frames <- resolve_frames(library$path, library$addresses, identity = 1)
    unname(attr(frames, "quality")[c("cached", "lines")])
  }
  descriptors <- length(list.files("/proc/self/fd"))
  expect_equal(quality(), c(FALSE, TRUE))
  expect_equal(quality(), c(TRUE, TRUE))
  expect_length(list.files("/proc/self/fd"), descriptors)
  file.rename(debug, paste0(debug, ".away"))
  expect_equal(quality(), c(FALSE, FALSE))
  expect_equal(quality(), c(TRUE, FALSE))
  file.rename(paste0(debug, ".away"), debug)
  expect_equal(quality(), c(FALSE, TRUE))

  expect_whole(library)
  expect_false(any(grepl(dirname(library$path), readLines("/proc/self/maps"), fixed = TRUE)))
})

test_that("what is not ELF is refused", {
  path <- withr::local_tempfile(lines = strrep("not a library ", 20))
  expect_null(resolve_frames(path, 1))
})

# Runs `work(resolve, ...)` in another R. `resolve` gives the outermost name at each address.
in_subprocess <- function(work, ..., env = character()) {
  resolve <- function(path, addresses, identity = 0) {
    entry <- asNamespace("nprof")$C_resolve_addresses
    found <- .Call(entry, path, addresses, 0 * addresses, identity, 0, FALSE)
    vapply(found$frames, function(frames) frames$name[[1]], "")
  }
  environment(resolve) <- globalenv()
  callr::r(work, list(resolve, ...), env = c(callr::rcmd_safe_env(), env), timeout = 120)
}

test_that("damage anywhere in a file neither crashes nor hangs R", {
  for (library in list(
    whole_library("names.cpp"), whole_library("names.cpp", c("-gdwarf-4", "-O2"), "clang"),
    whole_library("chain.c", c("-g", "-gz", "-O2"))
  )) {
    addresses <- library$addresses[c(TRUE, logical(15))]
    unchanged <- in_subprocess(library$path, addresses, work = function(resolve, path, addresses) {
      set.seed(1)
      whole <- readBin(path, "raw", file.size(path))
      names <- resolve(path, addresses)
      used <- which(whole != 0)
      replicate(400, {
        bytes <- whole
        at <- pmin(sample(used, sample(c(1, 5, 50), 1)) + sample(0:7, 1), length(bytes))
        bytes[at] <- as.raw(sample(c(0, 1, 127, 128, 255, sample(255, 5)), length(at), TRUE))
        if (stats::runif(1) < 0.05) length(bytes) <- sample(length(bytes), 1)
        writeBin(bytes, path)
        identical(resolve(path, addresses), names)
      })
    })
    expect_true(any(unchanged))
    expect_false(all(unchanged))
  }
})

test_that("a file that is cut short while it is open gives no names", {
  library <- whole_library()
  names <- in_subprocess(library$path, library$addresses, work = function(resolve, path, at) {
    before <- resolve(path, at[[1]], identity = 1)
    file.create(path)
    list(before = before, after = resolve(path, at, identity = 1))
  })
  expect_false(anyNA(names$before))
  expect_true(all(is.na(names$after)))
})

test_that("each allocation may fail, and names stay right or absent", {
  library <- whole_library("names.cpp")
  addresses <- elf_functions(library$path)$start
  split_debug(library$path, paste0(library$path, ".debug"), "--compress-debug-sections")
  scarce <- elf_library("scarce.c", "-O1")
  work <- function(resolve, path, addresses, scarce) {
    dyn.load(scarce)
    runs <- list(resolve(path, addresses))
    repeat {
      .C("fail_allocation", length(runs))
      names <- resolve(path, addresses)
      if (.C("fail_allocation", 0L)[[1]] > 0) break
      runs <- c(runs, list(names))
    }
    runs
  }
  runs <- in_subprocess(work, library$path, addresses, scarce, env = c(LD_PRELOAD = scarce))
  expect_gt(length(runs), 100)
  wrong <- unlist(lapply(runs, function(names) names[which(names != runs[[1]][seq_along(names)])]))
  expect_equal(unique(wrong), character())
})
