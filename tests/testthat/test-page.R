# The page in a browser: its figures, and what mouse and keys do.

browser <- local_browser()

milliseconds <- function(text) {
  value <- as.numeric(gsub("[, ms]", "", sub("\u2212", "-", text)))
  replace(value, is.na(value), 0)
}

# Rows of figures and a name, in an order that ties cannot change.
figure_lines <- function(name, ...) sort(paste(name, ...))

shown_figures <- function(grid, columns, name = max(columns) + 1) {
  rows <- browser("rows", grid)
  if (length(rows) == 0) {
    return(character())
  }
  do.call(figure_lines, c(list(rows[, name]), lapply(columns, function(i) milliseconds(rows[, i]))))
}

expected_figures <- function(rows, columns) {
  rows <- as.data.frame(rows)
  rows <- rows[rowSums(rows[columns]) > 0, ]
  do.call(figure_lines, c(list(rows$name), unname(round(1000 * rows[columns]))))
}

box_name <- function(share, depth) unlist(browser("hoverBox", share, depth))[1]
function_names <- function() browser("rows", "#functions")[, 3]
marked_row <- function(grid) browser("text", paste(grid, "[aria-selected=true] [role=gridcell]"))

# 2 s in all: step, then lm, then a wait, on the main thread; then ddot on another.
job <- text_profile(
  "main@job.R:2* > .Call/primitive~ > step/native[job.so]@job.c:3*" = 0.6,
  "main@job.R:2* > .Call/primitive~ > step/native[job.so]@job.c:4* > smooth/native@s.f90:2*" = 0.4,
  "main@job.R:3* > lm[stats] > qr[base]" = 0.4,
  "main@job.R:4* > Sys.sleep[base] > <wait>" = 0.4,
  "ddot/native[libblas.so]" = 0.2,
  thread = c(1, 1, 1, 1, 2), alloc = c(0, 3e6, 1e6, 0, 0), peak = c(0, 0, 2500, 0, 0),
  parts = list(
    sources = list(
      file = c("job.R", "job.c", "s.f90"),
      text = c(
        "main <- function() {\n  .Call(step)\n  lm(y ~ x) # fit\n  Sys.sleep(1)\n}\n",
        "/* two\n   lines */\nfor (;;) puts(\"</b>\");\nsmooth_();\n",
        "subroutine smooth\n  x = 1 ! one\nend\n"
      )
    ),
    notes = list(topic = "a", text = "A <b>note</b>.")
  )
)
job_page <- page_file(job)

test_that("the page's figures are those of the readers", {
  for (seed in 1:3) {
    p <- random_profile(seed)
    browser("open", page_file(p))
    browser("click", "#functions-tab")
    for (frames in c("user", "all")) {
      expected <- expected_figures(summary(p, frames = frames), c("self", "total"))
      expect_equal(shown_figures("#functions", 1:2), expected)
      browser("click", "#functions [role=row] >> text=ddot")
      browser("click", "#calls-tab")
      for (side in c("callers", "callees")) {
        expected <- expected_figures(get(side)(p, "ddot", frames = frames), "total")
        expect_equal(shown_figures(paste0("#", side), 1), expected)
      }
      browser("click", "#functions [role=row] >> text=step")
      browser("click", "#source-tab")
      lines <- as.data.frame(listing(p, "job.cpp", frames = frames))
      lines$name <- lines$line
      expect_equal(shown_figures("#source", 1:2), expected_figures(lines, c("self", "total")))
      browser("press", "p")
    }
    browser("click", "#lines-tab")
    own <- as.data.frame(summary(p, by = "own"))
    own$name <- own_places(own)
    expect_equal(shown_figures("#lines", 1), expected_figures(own, "self"))
  }
})

test_that("the page opens on the costliest own line, with the headline and notes", {
  browser("open", job_page)
  expect_equal(browser("text", "#headline"), "2.0 s elapsed, 1.6 s CPU on 2 threads, 1,600 samples")
  expect_true("A <b>note</b>." %in% browser("text", "#first-note, #other-notes li"))
  expect_equal(marked_row("#source")[3:4], c("3", "for (;;) puts(\"</b>\");"))
  expect_equal(browser("text", "#source .comment"), c("/* two", "   lines */"))
  browser("click", "#lines-tab")
  lines <- browser("rows", "#lines")
  expect_equal(lines[startsWith(lines[, 2], "job.R:3"), 3], "lm")
})

test_that("boxes are as wide as their share, coloured by kind, and zoom", {
  browser("open", job_page)
  expect_equal(vapply(c(0.86, 0.89), box_name, "", 1), c("main", "ddot"))
  figures <- browser("hoverBox", 0.1, 2)[[3]]
  expect_equal(figures, "Total 1,000 ms (62.5%) \u00b7 Self 600 ms (37.5%)")
  colour <- function(kind) c(grDevices::col2rgb(kind_colours$light[kind_colours$kind == kind]), 255)
  expect_equal(browser("boxColour", 0.5, 1), colour("own R"))
  expect_equal(browser("boxColour", 0.95, 1), colour("native"))

  browser("clickBox", 0.7, 2, 2)
  expect_equal(vapply(c(0.01, 0.99), box_name, "", 3), c("qr", "qr"))
  browser("press", "p")
  expect_equal(box_name(0.01, 2), "lm")
  browser("click", "#reset")
  expect_equal(vapply(2:3, box_name, "", share = 0.01), c(".Call", "step"))
  expect_false(browser("visible", "#reset"))
})

test_that("the inverted view leads from running functions to their callers", {
  browser("open", job_page)
  browser("click", "#inverted")
  expect_equal(vapply(c(0.36, 0.39, 0.95), box_name, "", 1), c("step", "smooth", "ddot"))
  expect_equal(vapply(2:3, box_name, "", share = 0.5), c("step", "main"))
  browser("clickBox", 0.5, 2)
  expect_equal(marked_row("#source")[[4]], "smooth_();")
})

test_that("a click on a frame opens its line, or the line that leads to it", {
  browser("open", job_page)
  browser("clickBox", 0.1, 3)
  expect_equal(marked_row("#source"), c("400 ms25.0%", "400 ms25.0%", "2", "  x = 1 ! one"))
  expect_equal(browser("text", "#source-note"), "")
  browser("clickBox", 0.7, 3)
  expect_equal(browser("text", "#chosen b"), "qr")
  expect_equal(marked_row("#source")[[4]], "  lm(y ~ x) # fit")
  expect_match(browser("text", "#source-note"), "leads to it")
})

test_that("search filters the table, fades other boxes and steps through matches", {
  browser("open", job_page)
  browser("press", "/")
  browser("type", "st")
  expect_equal(function_names(), c("step", "lm"))
  expect_equal(browser("text", "#found"), "2 functions, 87.5%")
  expect_lt(browser("boxColour", 0.5, 1)[[4]], 255)
  expect_equal(browser("boxColour", 0.5, 2)[[4]], 255)
  browser("press", "Enter")
  expect_equal(browser("text", "#chosen b"), "lm")
  browser("type", "[(")
  expect_equal(browser("text", "#found"), "No match")
  browser("press", "Escape")
  expect_length(function_names(), 6)
})

test_that("headings sort the table", {
  browser("open", job_page)
  browser("click", "#functions button >> text=Function")
  by_name <- c("ddot", "lm", "main", "qr", "smooth", "step")
  expect_equal(function_names(), by_name)
  browser("press", "Enter")
  expect_equal(function_names(), rev(by_name))
})

test_that("a range or a thread filters the rest", {
  browser("open", job_page)
  browser("dragTime", 0.75, 0.4)
  rows <- browser("rows", "#functions")
  expect_equal(rows[1:2, 3], c("qr", "smooth"))
  # A pixel is under 2 ms.
  expect_equal(milliseconds(rows[1:2, 1]), c(400, 200), tolerance = 0.01)
  expect_equal(box_name(0.1, 2), "lm")
  browser("click", "#range")
  browser("select", "#threads", "R 101")
  expect_equal(shown_figures("#functions", 1:2), "ddot 200 200")
  browser("click", "#timeline canvas", list(position = list(x = 10, y = 10)))
  expect_setequal(function_names(), c("lm", "main", "qr", "smooth", "step"))
  browser("press", "Escape")
  expect_length(function_names(), 6)
})

test_that("totals are exact although the timeline is thinned", {
  thinned <- job
  thinned$timeline <- job$timeline[1, ]
  browser("open", page_file(thinned))
  expect_equal(shown_figures("#functions", 1:2), expected_figures(summary(job), c("self", "total")))
})

test_that("waiting time and memory have views of their own", {
  browser("open", job_page)
  browser("click", "[value=wait]")
  expect_equal(browser("rows", "#functions")[1, ], c("400 ms", "400 ms", "<wait>"))
  browser("dragTime", 0, 0.1)
  expect_equal(browser("text", "#flame-empty"), "No waiting time to show.")
  browser("press", "m")
  expect_false(browser("visible", "#timeline"))
  expect_equal(browser("rows", "#functions")[1, ], c("3.0 MB", "3.0 MB", "smooth"))
  expect_equal(browser("rows", "#source")[4, 2], "3.0 MB")
  browser("press", "m")
  expect_equal(browser("rows", "#functions")[1, ], c("2.5 kB", "2.5 kB", "qr"))

  browser("open", page_file(text_profile("f* > g > <copy>" = 1, alloc = 8)))
  browser("click", "#lines-tab")
  expect_equal(browser("rows", "#lines")[, 3], "g")
  browser("click", "[value=alloc]")
  expect_equal(browser("rows", "#lines")[, 3], "<copy>")

  browser("open", page_file(text_profile("<wait>" = 1)))
  expect_equal(browser("text", "#measures label"), c("CPU", "Waiting"))
  expect_equal(browser("text", "#measures label:has(:checked)"), "Waiting")
})

test_that("keys do all that the mouse does", {
  browser("open", job_page)
  browser("press", "f", "ArrowDown", "ArrowDown", "ArrowRight")
  expect_match(browser("text", "#announcer"), "^lm[.] R . stats[.] Total 400 ms")
  browser("press", "Enter")
  expect_equal(browser("text", "#zoom-name"), "lm")
  browser("press", "Backspace", "Home", "End")
  expect_equal(browser("text", "#zoom-name, #chosen b"), c("main", "smooth"))

  browser("press", "Escape", "Shift+Tab", "ArrowRight", "ArrowRight", "Shift+ArrowRight")
  expect_equal(browser("text", "#range"), "100 ms to 300 ms")
  browser("press", "Backspace", "ArrowDown", "ArrowDown")
  expect_equal(function_names(), "ddot")

  browser("press", "Escape")
  browser("focus", "#functions")
  browser("press", "Home", "ArrowDown")
  expect_equal(browser("text", "#chosen b"), function_names()[[2]])
  browser("focus", "#source-tab")
  browser("press", "ArrowRight")
  expect_true(browser("visible", "#callers"))

  browser("press", "?")
  expect_true(browser("visible", "#help"))
  browser("press", "Escape")
  expect_false(browser("visible", "#help"))
})

test_that("the theme follows the system's until it is switched", {
  browser("open", job_page, list(scheme = "dark"))
  own_r <- function(theme) c(grDevices::col2rgb(kind_colours[[theme]][[1]]), 255)
  expect_equal(browser("boxColour", 0.5, 1), own_r("dark"))
  browser("press", "t")
  expect_equal(browser("boxColour", 0.5, 1), own_r("light"))
  paper <- browser("evaluate", "getComputedStyle(document.body).backgroundColor")
  expect_equal(paper, "rgb(255, 255, 255)")
})

test_that("a narrow page shows one pane, and does not spill", {
  browser("open", job_page, list(width = 400, height = 500))
  expect_false(browser("visible", "#source"))
  browser("clickBox", 0.1, 1)
  expect_true(browser("visible", "#source [aria-selected=true]"))
  expect_false(browser("visible", "#functions"))
  size <- "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
  expect_equal(browser("evaluate", size), c(400, 500))
})

test_that("a comparison shows what changed, across a rebuild", {
  before <- text_profile("main > slow/native[sourceCpp_2.so]" = 2, "main > same" = 1, "gone" = 0.2)
  after <- text_profile("main > slow/native[sourceCpp_3.so]" = 1, "main > same" = 1.01, "new" = 0.5)
  comparison <- compare_profiles(before, after)
  browser("open", page_file(comparison))
  rows <- browser("rows", "#functions")
  expect_equal(rows[, 4], comparison$name)
  expect_equal(milliseconds(rows[, 1]), 1000 * comparison$change)
  expect_equal(browser("text", "#functions .figure b"), rows[comparison$significant, 1])
  expect_equal(browser("hoverBox", 0.1, 2)[[3]], "2,000 ms before, 1,000 ms after: \u22121,000 ms")
  redness <- function(...) -diff(browser("boxColour", ...)[c(1, 3)])
  expect_lt(redness(0.1, 2), -50)
  expect_equal(redness(0.7, 2), 0)
  expect_gt(redness(0.92, 1), 50)
  expect_equal(box_name(0.99, 1), "gone")
  browser("click", "[value=after]")
  expect_equal(box_name(0.99, 1), "new")
})

test_that("names and sources stay text", {
  names <- c(
    "</script><img src=x onerror=alert(1)>", "<!--<script>", "\"quo'tes\"; \\ `x` &amp;",
    "new\nline", "{{script}}", "\u2028\U1F600\u00e9", strrep("a<b, ", 4000), "bad\xff"
  )
  p <- text_profile(stats::setNames(8:1, paste0("f", 1:8, "@a.R:1*")))
  p$functions$name <- p$functions$library <- p$functions$symbol <- names
  p$threads$name <- p$sources[1, "file"] <- p$frames$file <- p$functions$file <- names[[1]]
  p$sources$text <- p$notes[1, "text"] <- names[[1]]
  browser("open", page_file(p))
  expect_equal(browser("text", "#lines code")[[1]], names[[1]])
  browser("click", "#functions-tab")
  expect_equal(function_names(), c(names[1:7], "bad<ff>"))
  expect_equal(box_name(0.01, 1), names[[1]])
  expect_equal(browser("rows", "#source")[, 4], names[[1]])
  expect_equal(browser("evaluate", "document.images.length"), 0)
})

test_that("the page's policy forbids requests", {
  browser("open", job_page)
  expect_error(browser("evaluate", "fetch('data:,').catch(() => {})"), "Content Security Policy")
})

test_that("empty, very deep and many-threaded profiles work", {
  for (p in list(new_profile(), compare_profiles(new_profile(), new_profile()))) {
    browser("open", page_file(p))
    browser("press", "i", "p", "f", "ArrowDown", "End", "Enter", "/", "a", "Enter", "Escape")
    expect_match(browser("text", "#flame-empty"), "^No .*time")
  }

  deep <- text_profile("f" = 1, "g" = 1)
  deep$nodes <- data.frame(parent = 0:29999, frame = c(rep(1L, 29999), 2L))
  deep$stacks$node <- c(20000L, 30000L)
  deep$stacks$cpu <- c(1.5, 0.5)
  browser("open", page_file(deep))
  expect_equal(shown_figures("#functions", 1:2), c("f 1500 2000", "g 500 500"))
  browser("press", "/", "g", "Enter")
  expect_gt(browser("evaluate", "document.getElementById('flame').scrollTop"), 29900 * 18)
  browser("press", "Escape", "Escape", "End")
  expect_equal(box_name(0.1, 30000), "g")
  browser("press", "i")
  expect_equal(box_name(0.9, 1), "g")

  many <- text_profile(stats::setNames(rep(0.01, 500), paste0("f", 1:500)), thread = 1:500)
  browser("open", page_file(many))
  browser("select", "#threads", "R 599")
  expect_equal(function_names(), "f500")
})

test_that("pages embed in a document, apart from it and from each other", {
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available())
  other <- text_profile("`*a*` $b$ \"c\" &amp; </iframe>" = 1)
  input <- withr::local_tempfile(fileext = ".Rmd")
  writeLines(con = input, c(
    "---", "title: Host", "---", "```{r}", "explore_profile(job)", "explore_profile(other)", "```",
    "The end."
  ))
  format <- rmarkdown::html_document(mathjax = NULL, highlight = NULL)
  output <- rmarkdown::render(input, format, quiet = TRUE)
  browser("open", output)
  expect_equal(utils::tail(browser("text", "p"), 1), "The end.")
  browser("enter", 1)
  browser("clickBox", 0.7, 2, 2)
  expect_equal(browser("text", "#zoom-name"), "lm")
  browser("enter", 2)
  expect_equal(function_names(), other$functions$name)
  expect_false(browser("visible", "#reset"))
})
