test_that("own lines lead, else the top functions", {
  expect_snapshot({
    gibbs_profile()
    print(gibbs_profile(), own = character())
    new_profile()
  })
})

test_that("the headline counts threads and processes, and gives a rate that was not asked for", {
  p <- text_profile(a = 1, b = 1, c = 1, "a > <wait>" = 0.1, thread = c(1:3, 1), parts = list(
    threads = list(pid = c(100L, 100L, 102L)), stacks = list(samples = c(250, 250, 250, 9000))
  ))
  expect_equal(
    headline(p),
    "3.1 s elapsed, 3.0 s CPU on 3 threads in 2 processes, 750 samples at 250 Hz (asked for 1,000)"
  )
})

test_that("memory shows who allocates and who holds the peak", {
  p <- text_profile(
    "f@a.R:1* > [<-/primitive > <copy>" = 1, "f@a.R:2* > numeric" = 1,
    alloc = c(8e9, 4e8), peak = c(0, 4e8)
  )
  expect_snapshot(p)
})

test_that("hostile names and text stay within the console", {
  name <- paste0("\033[2Jf\r\n", "\u202e", strrep("\u4e16x", 10000))
  p <- gibbs_profile(list(notes = list(text = name)))
  p$functions$name[p$functions$name != "gibbs"] <- name
  p$functions$library <- name
  p$sources$text[[1]] <- strrep(paste0(name, "\xff"), 9)
  for (width in c(40, 80, 200)) {
    withr::local_options(width = width)
    lines <- read_every_way(p, "gibbs")
    expect_lte(max(nchar(lines, "width")), width)
    expect_false(any(grepl("[[:cntrl:]]", lines)))
  }
})

test_that("figures get units", {
  expect_equal(format_duration(c(0, 2e-8, 0.99999, 1234)), c("0", "20 ns", "1.0 s", "1234 s"))
  expect_equal(format_size(c(8, 999, 1500, 2.5e10, NA)), c("8 B", "999 B", "1.5 kB", "25 GB", NA))
})

test_that("a line is listed once, whatever stands on it", {
  p <- text_profile("f@a.R:2* > lapply" = 1, "f@a.R:2* > lapply > closure@a.R:2* > rnorm" = 3)
  expect_output(print(p), "100%  a.R:2  in f  rnorm\nTop", fixed = TRUE)
})
