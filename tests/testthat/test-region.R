test_that("region() returns its expression's value and visibility, profiling or not", {
  expect_identical(region("a", x <- 1 + 1), 2)
  expect_identical(x, 2)
  expect_invisible(region("a", invisible(1)))
  expect_visible(region("a", 1))
  seen <- in_new_r({
    early <- function() {
      nprof::region("a", return("early"))
      "late"
    }
    nprof::profile(seen <- list(
      withVisible(nprof::region("a", invisible(1))), withVisible(nprof::region("a", 2)), early()
    ))
    seen
  })
  expect_identical(
    seen, list(list(value = 1, visible = FALSE), list(value = 2, visible = TRUE), "early")
  )
})

test_that("region() checks its arguments", {
  expect_error(region(NA_character_, 1), class = "nprof_error_argument")
  expect_error(region("a"), class = "nprof_error_argument")
})

test_that("regions of R code nest among R and native frames, compiled or not", {
  for (prepare in list(identity, compiler::cmpfun)) {
    p <- in_new_r(libraries = regions_library(), prepare = prepare, {
      compiler::enableJIT(0)
      leaf <- prepare(function() .Call("unmarked"))
      callback <- prepare(function() nprof::region("deep", leaf()))
      nest <- prepare(function(n) if (n > 0) nprof::region("again", nest(n - 1)) else leaf())
      job <- prepare(function() {
        nprof::region("a", {
          nprof::region("b", leaf())
          .Call("calls_back", quote(callback()))
        })
        try(nprof::region("failed", stop("planned")), silent = TRUE)
        leaf()
        nest(2)
      })
      nprof::profile(job())
    })
    expect_setequal(names(chains_to(p, "leaf")), c(
      "job > a > b > leaf", "job > a > calls_back > native > callback > deep > leaf", "job > leaf",
      "job > nest > again > nest > again > nest > leaf"
    ))
    expect_mapequal(region_entries(p), c(a = 1, b = 1, native = 1, deep = 1, failed = 1, again = 2))
  }
})

test_that("a region's mean includes its waiting", {
  skip_if_emulated()
  p <- in_new_r({
    nprof::profile(for (i in 1:4) nprof::region("nap", Sys.sleep(0.1)))
  })
  rows <- nprof::summary(p, by = "region")
  nap <- rows[rows$name == "nap", ]
  expect_identical(nap$entries, 4)
  expect_equal(nap$mean, (nap$total + nap$wait) / 4)
  expect_gt(nap$mean, 0.07)
})

test_that("a native region stands between its opener and what that calls", {
  unoptimised <- build_library(test_path("fixtures", "regions", "marked.c"), "slow", "-O0")
  for (library in c(regions_library(), unoptimised)) {
    p <- in_new_r(libraries = library, {
      nprof::profile(c(.Call("nested"), .Call("recursive", 3)))
    })
    expect_setequal(names(chains_to(p, "work")), c(
      "nested > work", "nested > outer > work", "nested > outer > first > second > work",
      "nested > outer > inlined_opener > inner > inlined_callee > work",
      paste0("recursive > ", strrep("descend > level > ", 3), "work"), "recursive > work"
    ))
    expect_mapequal(region_entries(p), c(outer = 1, inner = 1, first = 1, second = 1, level = 3))
    expect_share(total_seconds(p, "level"), p, 0.25)
  }
})

test_that("lines inside a region keep their time, and say what they call", {
  p <- in_new_r(libraries = regions_library(), keep_source = TRUE, quoted = TRUE, c(
    "job <- function() nprof::region('r', {",
    "  sort(runif(2e6))",
    "})",
    "nprof::profile(c(.Call('lines'), job()))"
  ))
  text <- readLines(test_path("fixtures", "regions", "marked.c"))
  by_line <- nprof::summary(p, by = "line")
  expect_false("region" %in% by_line$kind[by_line$self > 0.01])
  expect_gt(sum(by_line$self[by_line$line %in% grep("// own work", text)]), 0.07)
  own <- nprof::summary(p, by = "own")
  expect_identical(own$via[own$line %in% grep("// own work", text)], NA_character_)
  expect_gt(own$total[own$line %in% grep("// a call", text)], 0.07)
  expect_identical(own$via[own$name == "job" & own$line %in% 2], "sort")
})

test_that("names made at run time are copied, and bounded", {
  p <- in_new_r(libraries = regions_library(), {
    names <- c("one", "two", "one", "\u00e9 <&>", "", NA, strrep("x", 2000))
    nprof::profile(.Call("named", names, 0.03))
  })
  wanted <- c(2, 1, 1, 2, 1)
  names(wanted) <- c("one", "two", "\u00e9 <&>", "(unnamed)", strrep("x", 1023))
  expect_mapequal(region_entries(p), wanted)
  expect_setequal(regions_around(p, "work"), names(wanted))
})

test_that("names past the limit are dropped, with a note", {
  p <- in_new_r(libraries = regions_library(), {
    nprof::profile(.Call("named", rep(paste0("n", 1:5000), 2), 0))
  })
  expect_identical(p$regions$entries, rep(2, 4095))
  expect_match(p$notes$text, "4,095 region names", all = FALSE)
})

test_that("each thread has its own regions, and every entry is counted once", {
  profiles <- in_new_r(libraries = regions_library(), {
    lapply(1:2, function(i) nprof::profile(.Call("threaded")))
  })
  for (p in profiles) {
    expect_mapequal(region_entries(p), c(spawn = 1, tiny = 3e5, task = 3))
    expect_match(regions_around(p, "work"), "^(spawn > )?task$")
    expect_false(any(nprof::summary(p)$library %in% "nprof.so"))
  }
})

test_that("a region that has ended badly is charged no more", {
  profiles <- in_new_r(libraries = regions_library(), {
    jump <- function(how) tryCatch(.Call("jumps", how), condition = function(c) NULL)
    list(
      missed = nprof::profile(c(.Call("missed_end", 3), .Call("unmarked"))),
      often = nprof::profile(c(.Call("missed_often"), .Call("unmarked"))),
      wrong = nprof::profile(.Call("wrong_ends")),
      error = nprof::profile(for (how in c(1, 0, 1, 0)) jump(how)),
      interrupt = nprof::profile(for (how in c(2, 0, 2, 0)) jump(how)),
      exception = nprof::profile(.C("throws"))
    )
  })
  inside <- list(
    missed = c("missed > missed too", "missed inlined"), often = "often > often too",
    wrong = "survivor", error = "jumped", interrupt = "jumped",
    exception = c("catching", "scoped > by hand")
  )
  expect_identical(lapply(profiles, regions_around, "inside"), inside)
  expect_identical(lapply(profiles, regions_around, "outside"), lapply(inside, function(x) ""))
})

test_that("a region belongs to the profile that it opened in", {
  profiles <- in_new_r(libraries = regions_library(), {
    nprof::profile_start()
    .Call("spans_profiles", quote(c(first <- nprof::profile_stop(), nprof::profile_start())))
    second <- nprof::profile_stop()
    nprof::region("before", nprof::profile_start())
    nprof::region("across", c(nprof::profile_stop(), nprof::profile_start(), .Call("unmarked")))
    list(first, second, nprof::profile_stop())
  })
  expect_identical(lapply(profiles[1:2], regions_around, "inside"), list("old", "new"))
  expect_identical(lapply(profiles[2:3], regions_around, "outside"), list("", ""))
  expect_identical(lapply(profiles[1:2], region_entries), list(c(old = 1), c(new = 1)))
})

test_that("a thread may open regions while profiles start and stop", {
  last <- in_new_r(libraries = regions_library(), {
    .Call("set_churning", TRUE)
    for (i in 1:15) nprof::profile(Sys.sleep(0.005))
    .Call("set_churning", FALSE)
    nprof::profile(.Call("named", "quiet", 0))
  })
  expect_identical(region_entries(last), c(quiet = 1))
})

test_that("regions past the depth limit are counted, and the rest still end", {
  p <- in_new_r(libraries = regions_library(), {
    nprof::profile(.Call("recursive", 300))
  })
  expect_identical(region_entries(p), c(level = 300))
  expect_identical(regions_around(p, "work"), c("", paste(rep("level", 256), collapse = " > ")))
  expect_true("regions" %in% p$notes$topic)
})

test_that("a client may be unloaded with a region open, and another take its place", {
  other <- build_library(client_source("plain.c"), "other")
  p <- in_new_r(path = regions_library(), other = other, {
    nprof::profile({
      dyn.load(path)
      try(.Call("jumps", 1), silent = TRUE)
      dyn.unload(path)
      dyn.load(other)
      .C("phases", 0.1)
      dyn.unload(other)
      dyn.load(path)
      .Call("jumps", 0)
    })
  })
  expect_mapequal(region_entries(p), c(jumped = 1, large = 1, small = 10))
  expect_identical(regions_around(p, "inside"), "jumped")
  expect_identical(regions_around(p, "outside"), "")
  expect_identical(regions_around(p, "phases"), c("", "large", "small"))
})

test_that("nprof may be unloaded inside regions, and loaded again", {
  p <- in_new_r(libraries = regions_library(), {
    nprof::profile_start()
    nprof::region("r", .Call("calls_back", quote(unloadNamespace("nprof"))))
    .Call("wrong_ends")
    nprof::profile(.Call("wrong_ends"))
  })
  expect_identical(regions_around(p, "inside"), "survivor")
  expect_identical(regions_around(p, "outside"), "")
})

test_that("a forked child runs its regions and leaves the parent's count alone", {
  p <- in_new_r(libraries = regions_library(), {
    task <- function(i) nprof::region("child", is.null(.Call("named", "child", 0)))
    nprof::profile(workers = FALSE, nprof::region("parent", {
      stopifnot(identical(parallel::mclapply(1:2, task, mc.cores = 2), list(TRUE, TRUE)))
    }))
  })
  expect_identical(region_entries(p), c(parent = 1))
})

test_that("forked workers carry on in the regions that were open, and add their own", {
  p <- in_new_r(libraries = regions_library(), {
    task <- function(i) .Call("named", "child", 0.1)
    fork <- function() parallel::mclapply(1:2, task, mc.cores = 2)
    nprof::profile(nprof::region("parent", .Call("calls_back", quote(fork()))))
  })
  expect_mapequal(region_entries(p), c(parent = 1, native = 1, child = 2))
  expect_identical(regions_around(p, "work"), "parent > native > child")
})

test_that("nprof_start() and nprof_stop() record what lies between, and leave others' profiles", {
  run <- in_new_r(libraries = regions_library(), {
    alone <- .Call("self_profiled")
    own <- nprof::last_profile()
    nprof::profile_start()
    nested <- .Call("self_profiled")
    list(results = c(alone, nested), own = own, outer = nprof::profile_stop())
  })
  expect_identical(run$results, c(11L, 0L))
  expect_named(chains_to(run$own, "work"), "self_profiled > watched > work")
  expect_identical(regions_around(run$outer, "work"), c("", "watched"))
})
