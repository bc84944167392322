# A released profile must open whole in every later version. So these files and figures never
# change: a new format version adds a file, and code that brings the older ones up to date.

test_that("a profile of format 1 opens whole", {
  path <- test_path("fixtures", "format-1.rds")
  for (p in list(read_profile(path), readRDS(path))) {
    view <- function(by) nprof::summary(p, by = by)
    expect_equal(
      colSums(view("kind")[c("self", "samples", "alloc", "peak")]),
      c(self = 0.3415161315, samples = 284, alloc = 112865680, peak = 73399752)
    )
    expect_equal(
      column_by(view("thread"), "self", "thread"),
      c("100" = 0.2212012, "101" = 0.06793837, "102" = 0.05237656),
      tolerance = 1e-6
    )
    expect_equal(column_by(view("process"), "wait", "status"), c(main = 0.292571677, worker = 0))
    expect_equal(column_by(view("region"), "entries")[1:2], c(kernel = 2, centre = 1))
    expect_equal(column_by(view("region"), "alloc")[1:2], c(kernel = 0, centre = 81606112))
    own <- view("own")[1:3, ]
    expect_equal(paste0(own$file, ":", own$line), c("k.c:7", "job.R:3", "job.R:5"))
    expect_equal(own$via, c(NA, "-", "sort"))
    expect_equal(own$text[[2]], "x - mean(x)")
    expect_equal(nrow(as.data.frame(p, frames = "all")), 52164)
    expect_equal(sum(p$timeline$duration), 0.6535717, tolerance = 1e-6)
    expect_equal(p$libraries$package[p$libraries$library == "stats.so"], "stats")
    expect_equal(p$info[c("elapsed", "timer")], list(elapsed = 1.088106514, timer = "fine"))
    expect_match(read_every_way(p, "main"), "^! Sampling stacks this deep", all = FALSE)
  }
})

test_that("a recorded profile and an empty one go through every plot and format", {
  withr::local_pdf(NULL)
  recorded <- read_profile(test_path("fixtures", "format-1.rds"))
  for (p in list(recorded, new_profile())) {
    for (type in c("flame", "graph", "timeline")) expect_silent(plot(p, type = type))
    for (extension in format_extensions) {
      path <- write_profile(p, withr::local_tempfile(fileext = paste0(".", extension)))
      expect_gt(file.size(path), 0)
      if (extension %in% c("rds", "Rprof", "folded")) {
        expect_lt(abs(sum(read_profile(path)$stacks$cpu) - sum(p$stacks$cpu)), 0.002)
      }
    }
  }
})
