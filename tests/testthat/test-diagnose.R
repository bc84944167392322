row_of <- function(diagnosis, check) as.list(diagnosis[diagnosis$check == check, ])

test_that("the timer and rate are those that a profile gets", {
  for (timer in timer_options) {
    found <- in_new_r(timer = timer, {
      diagnosis <- nprof::diagnose()
      end <- proc.time()[[1]] + 0.5
      list(diagnosis, nprof::profile(while (proc.time()[[1]] < end) sum(sqrt(1:1e4))))
    })
    row <- row_of(found[[1]], "timer")
    p <- found[[2]]
    expect_match(row$detail, c(fine = "^Perf events", tick = "^The kernel's tick")[[p$info$timer]])
    if (timer == "tick") expect_match(row$remedy, "nprof.timer = \"auto\"", fixed = TRUE)
    rate <- as.numeric(gsub(",", "", sub(".*, ([0-9,]+) samples.*", "\\1", row$detail)))
    expect_lt(abs(log2(rate / (cpu_samples(p) / sum(p$stacks$cpu)))), 1)
    expect_true(row_of(found[[1]], "R's layout")$ok)
    expect_identical(found[[1]]$ok, is.na(found[[1]]$remedy))
  }
})

test_that("the last profile, a running one and the random stream are left alone", {
  found <- in_new_r({
    nprof::diagnose()
    none <- tryCatch(nprof::last_profile(), nprof_error_no_profile = function(e) "none")
    p <- nprof::profile(inside <- nprof::diagnose())
    nprof::diagnose()
    list(
      none = none, kept = identical(nprof::last_profile(), p), partial = p$info$partial,
      seeded = exists(".Random.seed"), inside = inside
    )
  })
  expect_identical(found[1:4], list(none = "none", kept = TRUE, partial = FALSE, seeded = FALSE))
  expect_identical(row_of(found$inside, "sampling")$detail, "A profile is running.")
  expect_false(grepl("samples a", row_of(found$inside, "timer")$detail))
})

test_that("a profile that cannot start is a finding, not an error", {
  found <- in_new_r("nprof::diagnose()", quoted = TRUE, timer = "sundial")
  row <- row_of(found, "sampling")
  expect_false(row$ok)
  expect_match(row$remedy, "options(nprof.timer)", fixed = TRUE)
})

test_that("a kernel's refusal of perf events is named", {
  skip_unless_sampling()
  remedies <- c("1" = "--cap-add PERFMON", "38" = "longer run", "24" = "ulimit -n")
  for (errno in names(remedies)) {
    found <- in_new_r(errno = as.integer(errno), libraries = harm_library(), {
      if (.Call("h_refuse_perf", errno)) nprof::diagnose()
    })
    skip_if(is.null(found), "no seccomp filter can refuse perf events here")
    expect_true(row_of(found, "sampling")$ok)
    expect_match(row_of(found, "timer")$detail, "^The kernel's tick, [0-9,]+ samples")
    expect_match(row_of(found, "timer")$remedy, remedies[[errno]], fixed = TRUE)
  }
  expect_match(perf_refusal("denied", "4")[[2]], "sudo sysctl kernel.perf_event_paranoid=2")
  expect_match(perf_refusal("denied", "2")[[2]], "SELinux")
})

test_that("the remedy for missing -g works when it is pasted", {
  skip_unless_sampling()
  makevars <- withr::local_tempfile()
  withr::local_envvar(R_MAKEVARS_USER = makevars)
  for (flags in c("-O2", "-g -O2 -g0", "-gz")) {
    lines <- c("CPPFLAGS =", paste(c("CFLAGS", "CXXFLAGS", "FFLAGS"), "=", flags))
    writeLines(lines, makevars)
    row <- diagnose_native_lines()
    expect_match(row$detail, "C, C++, Fortran without -g", fixed = TRUE)
    writeLines(c(lines, strsplit(sub(".*: ", "", row$remedy), "; ")[[1]]), makevars)
    expect_true(diagnose_native_lines()$ok)
  }
  writeLines("not make", makevars)
  expect_false(diagnose_native_lines()$ok)
})

test_that("stripping, keep.source, /proc and the layout each decide their finding", {
  skip_unless_sampling()
  library <- elf_library("chain.c")
  expect_true(diagnose_r_symbols(library)$ok)
  elf_tool("strip", library)
  expect_match(diagnose_r_symbols(library)$detail, "is stripped")
  expect_true(file.exists(r_binary()))

  expect_true(withr::with_options(list(keep.source = TRUE), diagnose_r_lines())$ok)
  expect_false(withr::with_options(list(keep.source = FALSE), diagnose_r_lines())$ok)
  expect_true(diagnose_waiting("/proc/self/stat")$ok)
  expect_silent(expect_false(diagnose_waiting("/proc/self/absent")$ok))
  layout <- replace(r_layout(), "collector", FALSE)
  expect_identical(diagnose_layout(layout)$detail, layout_notes[["collector"]])
})

test_that("a build that does not sample says so, and refuses to record", {
  skip_if_not(is.null(r_layout()), "this build samples")
  expect_identical(as.list(diagnose()[c("check", "ok")]), list(check = "sampling", ok = FALSE))
  expect_error(nprof::profile(stop("ran")), class = "nprof_error_unsupported")
  expect_error(profile_start(), class = "nprof_error_unsupported")
  expect_identical(region("name", 1 + 1), 2)
})

test_that("a diagnosis prints each remedy under its finding", {
  x <- rbind(finding("timer", "Fine."), finding("R lines", "Off.", strrep("Turn it on. ", 8)))
  class(x) <- c("nprof_diagnosis", "data.frame")
  expect_identical(capture_output_lines(print(x), width = 80), c(
    "ok timer   Fine.",
    "!  R lines Off.",
    "           -> Turn it on. Turn it on. Turn it on. Turn it on. Turn it on. Turn",
    "           it on. Turn it on. Turn it on."
  ))
  expect_output(print(x["check"]), "check")
})
