via_of <- function(...) nprof::summary(text_profile(c(...)), "own")$via[[1]]

test_that("samples go to the innermost own line, with what it called", {
  rows <- nprof::summary(gibbs_profile(), "own")
  expect_equal(rows$line, c(6, 5, 4, 3, 3, 2, NA))
  expect_equal(rows$self, c(1.6, 0.7, 0.5, 0.1, 0.1, 0, 0))
  expect_equal(rows$via[1:3], c("R function prior()", "ddot", "arma::subview::extract"))
  expect_equal(rows$text[[3]], "rowvec r = X.row(i);")
})

test_that("only an R function without lines yields, and only to a native line", {
  charged <- function(x) nprof::summary(text_profile(stats::setNames(1, x)), "own")$name[[1]]
  expect_equal(charged("c/native@a.c:1* > f* > g*"), "c")
  expect_equal(charged("c/native@a.c:1* > f@a.R:1*"), "f")
  expect_equal(charged("c/native@a.c:1* > f@a.R:1* > g*"), "g")
  expect_equal(charged("c/native* > f*"), "f")
  expect_equal(charged("c/native@a.c:1* > d/native*"), "d")
})

test_that("`via` passes over wrappers, unless there is nothing better", {
  expect_equal(via_of("f@a.R:1* > .Call/primitive > solve/native > dgemm/native" = 1), "solve")
  expect_equal(via_of("f@a.R:1* > lapply > lm > qr" = 1), "lm")
  expect_equal(via_of("f@a.R:1* > lapply" = 1), "lapply")
  expect_equal(via_of("c/native@a.c:1* > optimise/native > tryCatch > lm" = 1), "R function lm()")
  expect_equal(via_of("c/native@a.c:1* > M::operator=/native^~ > M::copy/native^~" = 1), "M::copy")
  expect_equal(via_of("c/native@a.c:1* > M::operator=/native^~" = 1), "M::operator=")
  expect_equal(via_of("c/native@a.c:1* > operator new/native > malloc/native" = 1), "operator new")
  expect_equal(via_of("c/native@a.c:1* > function(x)" = 1), "R function(x)")
  expect_equal(via_of("f@a.R:1* > bcEval/native~" = 1), NA_character_)
  expect_equal(via_of("f@a.R:1* > g" = 3, "f@a.R:1* > h > i" = 2, "f@a.R:1* > h > j" = 2), "h")
  expect_equal(via_of("f@a.R:1* > g" = 1, "f@a.R:1*" = 2), NA_character_)
})

test_that("spinning and other people's stacks are not the user's", {
  p <- text_profile("f@a.R:1* > <OpenMP spin> > futex/native" = 4, "g > h" = 2, "f@a.R:1*" = 1)
  rows <- nprof::summary(p, "own")
  expect_equal(column_by(rows, "total"), c("<OpenMP spin>" = 4, "<outside own code>" = 2, f = 1))
})

test_that("charges agree with a walk up each stack", {
  for (seed in 1:10) {
    p <- random_profile(seed)
    frames <- as.data.frame(p)
    charged <- vapply(split(frames, frames$stack), function(stack) {
      own <- stack[stack$own, ]
      lined <- own[!is.na(own$line), ]
      if (nrow(lined) > 0 && rev(lined$kind)[[1]] == "native") own <- lined
      if ("<OpenMP spin>" %in% stack$name) {
        return("<OpenMP spin> NA")
      }
      if (nrow(own) == 0) "<outside own code> NA" else rev(paste(own$name, own$line))[[1]]
    }, "")
    expected <- c(tapply(frames$cpu[frames$leaf], charged, sum))
    rows <- nprof::summary(p, "own")
    expect_equal(rows$self[match(names(expected), paste(rows$name, rows$line))], unname(expected))
  }
})
