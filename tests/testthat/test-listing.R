test_that("a function is listed from its head to its end", {
  rows <- listing(gibbs_profile(), "gibbs")
  expect_equal(rows$line, 2:9)
  expect_equal(rows$self, c(0, 0.1, 0.5, 0, 0, 0, 0, 0))
  expect_equal(rows$total, c(0, 0.1, 0.5, 0.7, 1.6, 0, 0, 0))
  expect_snapshot(rows)
})

test_that("a file is found by its path or base name", {
  p <- gibbs_profile()
  expect_equal(listing(p, "gibbs.cpp")$line, 1:11)
  expect_equal(listing(p, "/home/gibbs.cpp"), listing(p, "gibbs.cpp"))
  expect_snapshot(print(listing(p, "gibbs.cpp"), all = FALSE))
})

test_that("text that the profile lacks comes from `sources`", {
  p <- text_profile("f/native@/build/pkg/src/f.c:2" = 1)
  expect_snapshot(listing(p, "f"))
  root <- withr::local_tempdir()
  for (folder in c("old", "src")) {
    dir.create(file.path(root, folder))
    writeBin(charToRaw(paste0("// caf\xe9\r\n", folder, "();")), file.path(root, folder, "f.c"))
  }
  expect_equal(listing(p, "f.c", sources = root)$text, c("// caf<e9>", "src();"))
  expect_error(listing(p, "f", sources = file.path(root, "none")), class = "nprof_error_argument")
})

test_that("code without lines gets the remedy", {
  p <- gibbs_profile()
  expect_snapshot({
    show_error(listing(p, "ddot"))
    show_error(listing(p, "prior"))
    show_error(listing(p, "Mat.h"))
    show_error(listing(p, "gibs.cpp"))
  })
  expect_equal(listing(p, "Mat.h", frames = "all")$total, 2.7)
})
