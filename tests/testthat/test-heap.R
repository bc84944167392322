# memory = TRUE, against allocations whose sizes and lines are known.

skip_unless_sampling()

heap_sources <- test_path("fixtures", "heap", c("heap.c", "heap_cpp.cpp", "heap_fortran.f90"))
plugin_source <- test_path("fixtures", "heap_plugin", "plugin.c")
build_heap <- function(sources = heap_sources, flags = "", libs = "") {
  flags <- paste("-D_GNU_SOURCE -faligned-new", flags)
  build_library(sources, "heap", flags, paste("-pthread", libs)) # nolint: object_usage_linter.
}
heap <- build_heap()
plugin <- build_library(plugin_source, "plugin", libs = "-Wl,-z,lazy")

# The bytes of the stacks that pass through each labelled line.
bytes_at <- function(p, labels, measure = "alloc", source = heap_sources[[1]]) {
  rows <- as.data.frame(p, frames = "all")
  rows <- rows[basename(rows$file) %in% basename(source), ]
  vapply(labels, function(label) {
    line <- rows[rows$line %in% labelled_line(source, label), ] # nolint: object_usage_linter.
    sum(line[[measure]][!duplicated(line$stack)])
  }, 0)
}

expect_bytes <- function(p, wanted, ...) {
  ratios <- bytes_at(p, names(wanted), ...) / wanted
  testthat::expect_lt(max(abs(ratios - 1)), 0.05, label = toString(round(ratios, 3)))
}

c_sizes <- c(
  malloc = 1000, calloc = 2000, aligned_alloc = 3200, memalign = 4000, valloc = 5000,
  posix_memalign = 6000, realloc = 7000, reallocarray = 8000, strdup = 1000
)
cpp_sizes <- c(new = 1000, nothrow = 2000, aligned = 3072, vector = 4000)
# The lines take turns, so each is a random share of the draws. At the longest stride, this many
# rounds put 5% at 4.5 standard errors for the smallest.
rounds <- ceiling((4.5 / 0.05)^2 * 2^18 / (20000 * 1000))

expect_families <- function(library, env = character(), cpp = TRUE) {
  result <- in_new_r( # nolint: object_usage_linter.
    {
      p <- nprof::profile(memory = TRUE, for (i in seq_len(rounds)) {
        .C("c_family")
        if (cpp) caught <- .C("cpp_family", 0L)[[1]]
        if (cpp) .C("fortran_family", 0)
      })
      list(p = p, caught = cpp && caught == 1)
    },
    rounds = rounds, cpp = cpp, libraries = library, env = env
  )
  p <- result$p
  expect_bytes(p, c_sizes * 20000 * rounds)
  rows <- as.data.frame(p)
  testthat::expect_lt(sum(rows$peak[endsWith(rows$name, "_family")]), 2^20)
  testthat::expect_equal(nrow(p$notes), 0)
  if (cpp) {
    expect_bytes(p, cpp_sizes * 20000 * rounds, source = heap_sources[[2]])
    expect_bytes(p, c(allocate = 2000 * 20000 * rounds), source = heap_sources[[3]])
    testthat::expect_true(result$caught)
  }
  p
}

test_that("C, C++ and Fortran allocations are on their lines, and nprof's frames are nowhere", {
  p <- expect_families(heap)
  rows <- as.data.frame(p, frames = "all")
  expect_false("nprof.so" %in% rows$library)
  # A throw uses thread-local storage too.
  throws <- rows$stack %in% rows$stack[grepl("__cxa_|__gxx_|_Unwind_", rows$name)]
  expect_false(any(rows$name[!throws] %in% c("__tls_get_addr", "getpid")))
  expect_false("<truncated>" %in% rows$name[rows$alloc > 0])
  # The allocator's own time is still shown.
  expect_gt(sum(rows$cpu[rows$leaf & rows$library %in% "libc.so.6"]), sum(p$stacks$cpu) / 5)
  functions <- nprof::summary(p)
  own <- functions$alloc[functions$name == "cpp_family"]
  expect_equal(own, sum(cpp_sizes) * 20000 * rounds, tolerance = 0.05)
})

test_that("calls are found in a library with no stubs and read-only slots", {
  library <- build_heap(heap_sources[[1]], "-fno-plt", "-Wl,-z,now,-z,relro")
  expect_families(library, cpp = FALSE)
})

for (allocator in c("libjemalloc.so.2", "libtcmalloc_minimal.so.4")) {
  test_that(paste(allocator, "keeps working, and nothing is counted twice"), {
    path <- Sys.glob(file.path(c("/usr/lib/*", "/usr/lib64"), allocator))
    skip_if(length(path) == 0, "it is not installed")
    skip_if(nzchar(Sys.getenv("LD_PRELOAD")), "another allocator is preloaded")
    expect_families(heap, c(LD_PRELOAD = path[[1]], TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD = "9e18"))
  })
}

profile_calls <- function(...) {
  in_new_r( # nolint: object_usage_linter.
    {
      lapply(names, function(name) nprof::profile(.C(name), memory = TRUE))
    },
    names = c(...), libraries = heap
  )
}

test_that("the peak is what each line held when the total was highest", {
  p <- profile_calls("c_peak")[[1]]
  expect_equal(
    bytes_at(p, c("before", "large", "after")), c(before = 5e7, large = 4e7 + 1, after = 3e7),
    tolerance = 0
  )
  expect_equal(
    bytes_at(p, c("before", "large", "after"), "peak"), c(before = 0, large = 4e7 + 1, after = 0),
    tolerance = 0
  )
  expect_bytes(p, c(many = 2e7), "peak")
})

test_that("tiny blocks, floods of large ones, and frees that are not seen leave the totals right", {
  ps <- profile_calls("c_tiny", "c_flood", "c_free_unseen")
  expect_bytes(ps[[1]], c(tiny = 3.2e7))
  expect_identical(bytes_at(ps[[2]], "flood"), c(flood = 2e5 * 2^18))
  expect_identical(bytes_at(ps[[2]], "flood", "peak"), c(flood = 2^18))
  expect_equal(nrow(ps[[2]]$notes), 0)
  # nprof's own mappings may take the address once or twice.
  expect_lte(bytes_at(ps[[3]], "unseen", "peak"), 3 * 64e6)
})

test_that("realloc moves a block to its line, and failures change nothing", {
  result <- in_new_r(libraries = heap, {
    p <- nprof::profile(right <- .C("c_resize", 0L)[[1]], memory = TRUE)
    list(p = p, right = right)
  })
  labels <- c("first size", "second size", "beside")
  expect_equal(result$right, 1L)
  expect_equal(unname(bytes_at(result$p, labels)), c(1e7, 2e7, 5e6))
  expect_equal(unname(bytes_at(result$p, labels, "peak")), c(0, 2e7, 5e6))
  expect_equal(sum(result$p$stacks$alloc), 5.9e7, tolerance = 0.01)
})

test_that("R's vectors are on their lines, and its copies are marked", {
  p <- in_new_r(quoted = TRUE, keep_source = TRUE, c(
    "f <- function() {",
    "  x <- numeric(5e6)",
    "  y <- x",
    "  y[1] <- 1",
    "  many <- vector('list', 5000)",
    "  for (i in 1:5000) many[[i]] <- numeric(1000)",
    "}",
    "f <- compiler::cmpfun(f)",
    "nprof::profile(f(), memory = TRUE)"
  ))
  lines <- nprof::summary(p, by = "own")
  at <- match(c(2, 4, 6), lines$line)
  expect_lt(max(abs(c(lines$alloc[at], lines$peak[at]) / 4e7 - 1)), 0.05)
  functions <- nprof::summary(p)
  expect_equal(functions$alloc[functions$name == "<copy>"], 4e7, tolerance = 0.01)
  expect_match(utils::capture.output(print(p)), "40 MB .* y\\[1\\] <- 1 +<copy>", all = FALSE)
})

test_that("R's stack is read safely while every allocation collects garbage", {
  result <- in_new_r(keep_source = TRUE, {
    f <- function(n) if (n == 0) stop() else c(numeric(4e4), tryCatch(f(n - 1), error = length))
    invisible(compiler::enableJIT(0))
    p <- nprof::profile(memory = TRUE, {
      gctorture2(10)
      size <- length(f(5))
      gctorture2(0)
    })
    list(p = p, size = size)
  })
  expect_equal(result$size, 2e5 + 1)
  expect_equal(sum(result$p$stacks$alloc), 8 * 4e4 * (5 + 15), tolerance = 0.05)
})

test_that("an Armadillo matrix passed by value heads the memory view", {
  skip_if_not_installed("RcppArmadillo")
  path <- normalizePath(test_path("fixtures", "by_value.cpp"))
  p <- in_new_r(path = path, env = c(PKG_CXXFLAGS = armadillo_flags), timeout = 600, {
    Rcpp::sourceCpp(path)
    x <- matrix(1, 100, 100)
    nprof::profile(corners(x, 5000L), memory = TRUE)
  })
  printed <- utils::capture.output(print(p))
  expect_match(printed[grep("^Allocated", printed) + 1], "total += corner(x)", fixed = TRUE)
  expect_bytes(p, c("by value" = 5000 * 8e4), source = path)
})

test_that("brief threads' allocations stand under the call that made them", {
  p <- in_new_r(libraries = heap, {
    launch <- function() .C("c_threads")
    nprof::profile(launch(), memory = TRUE)
  })
  expect_bytes(p, c("in thread" = 64e6, "from thread" = 64e6))
  expect_equal(bytes_at(p, "from thread", "peak"), c("from thread" = 8e6))
  rows <- as.data.frame(p)
  expect_length(unique(rows$thread[rows$name == "work" & rows$alloc > 0]), 64)
  skip_if_not(reports_births() && p$info$timer == "fine", "the kernel does not report new threads")
  expect_gt(sum(rows$alloc[rows$name == "launch"]), 0.95 * 128e6)
})

test_that("libraries are covered as they load, reload, or register themselves", {
  p <- in_new_r(heap = heap, plugin = plugin, {
    dyn.load(heap, local = FALSE)
    nprof::profile(memory = TRUE, for (i in 1:10) {
      dyn.load(plugin, now = i %% 2 == 0)
      .C("plugin_allocate")
      dyn.unload(plugin)
      .C("c_open_registering", plugin)
    })
  })
  expect_equal(bytes_at(p, "plugin", source = plugin_source), c(plugin = 20 * 3e6))
})

test_that("dlopen still searches its caller's RUNPATH and $ORIGIN", {
  library <- build_heap(heap_sources[[1]], libs = "-Wl,--enable-new-dtags,-rpath,'$$ORIGIN/beside'")
  dir.create(file.path(dirname(library), "beside"))
  file.copy(plugin, file.path(dirname(library), "beside"))
  result <- in_new_r(libraries = library, {
    open <- function(name) .C("c_open_plugin", name, 0L)[[2]]
    names <- c("plugin.so", "$ORIGIN/beside/plugin.so")
    p <- nprof::profile(found <- unlist(lapply(names, open)), memory = TRUE)
    list(p = p, found = found)
  })
  expect_equal(result$found, c(1L, 1L))
  expect_equal(bytes_at(result$p, "plugin", source = plugin_source), c(plugin = 6e6))
})

test_that("libraries change only while memory is recorded, and no address of a hook escapes", {
  result <- in_new_r(heap = heap, plugin = plugin, {
    dyn.load(heap)
    dyn.load(plugin, now = FALSE)
    state <- function() {
      digest <- function(name) .C("c_digest", name, 0)[[2]]
      vapply(c("/libc.so", "/heap.so", "/plugin.so"), digest, 0)
    }
    mappings <- function() {
      lines <- grep("/(libc|heap|libR)[.]so", readLines("/proc/self/maps"), value = TRUE)
      unlist(lapply(strsplit(lines, "[ ]"), function(fields) {
        ends <- as.numeric(paste0("0x", strsplit(fields[[1]], "-")[[1]]))
        sprintf("%.0f %s", seq(ends[[1]], ends[[2]] - 1, 4096), fields[[2]])
      }))
    }
    compare <- function() .C("c_compare_pointers", 0L)[[1]]
    mapped <- mappings()
    before <- state()
    .C("c_copy_pointer")
    nprof::profile(without <- state())
    nprof::profile(memory = TRUE, {
      during <- state()
      same <- compare()
      .C("c_copy_pointer")
    })
    list(
      before = before, without = without, during = during, after = state(),
      same = c(same, compare()), reprotected = setdiff(mapped, mappings())
    )
  })
  expect_identical(result$without, result$before)
  expect_true(all(result$during != result$before))
  expect_identical(result$after, result$before)
  expect_length(result$reprotected, 0)
  expect_equal(result$same, c(1L, 1L))
})

test_that("blocks outlive many profiles, while other threads allocate across each start and stop", {
  ps <- in_new_r(libraries = heap, {
    .C("c_keep")
    .C("c_churn", 1L)
    ps <- lapply(1:24, function(i) nprof::profile(.C("c_keep"), memory = i %% 4 != 0))
    .C("c_churn", 0L)
    .C("c_keep")
    ps
  })
  wanted <- rep(c(8e6, 8e6, 8e6, 0), 6)
  for (measure in c("alloc", "peak")) {
    kept <- vapply(ps, function(p) {
      if (p$info$memory) bytes_at(subset(p, thread = p$processes$pid), "kept", measure) else 0
    }, 0)
    expect_equal(kept, wanted)
  }
  expect_equal(sum(ps[[4]]$stacks$alloc), 0)
})

test_that("a profile ends after the C stack overflows in code that allocates", {
  skip_if(is.na(Cstack_info()[["size"]]), "the stack has no limit")
  skip_if(nzchar(Sys.getenv("LD_PRELOAD")), "a sanitizer may end the process")
  path <- withr::local_tempfile()
  # R unwinds to its top level, and then quits.
  try(silent = TRUE, in_new_r(path = path, libraries = heap, timeout = 60, {
    run <- function() {
      on.exit(saveRDS(nprof::last_profile(), path))
      nprof::profile(.C("c_overflow"), interval = 1, memory = TRUE)
    }
    run()
  }))
  expect_gt(sum(readRDS(path)$stacks$alloc), 1000 * 2^26)
})

test_that("a forked child may allocate at once, and a worker's allocations are recorded", {
  result <- in_new_r(libraries = heap, {
    .C("c_allocate_at_fork")
    .C("c_churn", 1L)
    fork <- function() parallel::mclapply(1:2, function(i) .C("c_peak"), mc.cores = 2)
    alone <- nprof::profile(memory = TRUE, workers = FALSE, {
      status <- replicate(10, .C("c_fork", -1L)[[1]])
      fork()
    })
    together <- nprof::profile(fork(), memory = TRUE)
    .C("c_churn", 0L)
    list(status = status, alone = alone, together = together)
  })
  expect_equal(result$status, integer(10))
  expect_equal(bytes_at(result$alone, "large"), c(large = 0))
  expect_equal(bytes_at(result$together, "large"), c(large = 2 * (4e7 + 1)))
  expect_bytes(result$together, c(large = 8e7, many = 4e7), "peak")
})
