# explore_profile(): showing the page in a viewer, a browser or a document.

#' Explore a profile in an interactive page
#'
#' Makes one self-contained HTML page, which needs no server and makes no network request. Printing
#' it opens it in the RStudio or Positron viewer, or else in a browser. As the value of a knitr or
#' Quarto chunk it is embedded, in a frame of its own, or drawn with [plot()] if the document is not
#' HTML. To keep the page or send it to someone, use `write_profile(p, "profile.html")`.
#'
#' @section The page:
#' Press `?` on it for its keys.
#'
#' * **Flame graph.** Each box is a function, beneath its caller, as wide as its share and coloured
#'   by its kind of code. Click one to see its source, and double-click to zoom. *Inverted* starts
#'   from the functions that were running and leads to their callers.
#' * **Functions**, **Your lines**, **Source** and **Callers and callees** give the figures of
#'   [summary()], `summary(by = "own")`, [listing()], [callers()] and [callees()].
#' * **Timeline.** A lane for each thread. Click a thread's name, or drag across a stretch of time,
#'   to filter the rest of the page. Figures for a stretch are estimates, because the timeline of a
#'   long run is thinned.
#' * **Measures.** CPU or waiting time and, for a profile made with `memory = TRUE`, the bytes
#'   allocated or held at the peak. Bytes have no timeline.
#' * **Search** finds part of a function's name, library or file name. It ignores case unless you
#'   type a capital letter.
#'
#' For a comparison, boxes are blue where CPU time fell, red where it rose, and grey where the
#' change is within sampling noise. The table is that of [compare_profiles()].
#'
#' The page holds the text of your sampled source files, so whoever gets it can read them.
#'
#' @inheritParams summary
#' @param p A profile, by default the last one recorded, or a result of [compare_profiles()].
#' @param frames Whether the page opens with plumbing folded (`"user"`) or shown (`"all"`). It has a
#'   switch for this.
#' @param sources Directories to search for your own files whose text is not in the profile, as when
#'   it was read from an Rprof file.
#' @param height The page's height in a document, in pixels.
#' @return An object of class `nprof_page`. Inside a function or a loop, call [print()] on it.
#'   `as.character()` gives its lines of HTML.
#' @export
#' @examples
#' p <- read_profile(system.file("extdata", "example.rds", package = "nprof"))
#' page <- explore_profile(p)
#' if (interactive()) page
explore_profile <- function(p = last_profile(), frames = "user", own = NULL, sources = NULL,
                            height = 720) {
  check_number(height, 340, 10000)
  check_sources(sources)
  if (!is.null(sources)) p <- with_found_sources(p, sources, own)
  page <- list(html = page_html(p, frames, own), p = p, frames = frames, own = own, height = height)
  structure(page, class = "nprof_page")
}

# Only own files: another library's `init.c` is not the one in the user's folder.
with_found_sources <- function(p, directories, own) {
  view <- profile_view(p, "all", own)
  files <- setdiff(frame_files(view)[view$frames$own], c(NA, view$sources$file))
  text <- vapply(files, function(file) paste(found_lines(file, directories), collapse = "\n"), "")
  view$sources <- bind_rows(list(view$sources, list(file = files, text = text)))
  view
}

#' @export
as.character.nprof_page <- function(x, ...) x$html

#' @export
print.nprof_page <- function(x, ...) {
  viewer <- getOption("viewer")
  browser <- getOption("browser")
  if (!is.function(viewer) && !is.function(browser) && !interactive()) {
    # A script's temporary files would be gone before a browser had read them.
    message("The page opens only in an interactive session. Use write_profile(p, \"p.html\").")
    return(invisible(x))
  }
  # Viewers serve the file's whole folder, and only from R's temporary directory.
  path <- file.path(tempfile("nprof-", tempdir(check = TRUE)), "index.html")
  dir.create(dirname(path))
  write_atomically(x$html, path)
  if (is.function(viewer)) {
    viewer(path)
  } else {
    message("The page is in ", path)
    if (!identical(browser, "")) utils::browseURL(path)
  }
  invisible(x)
}

#' @exportS3Method knitr::knit_print
knit_print.nprof_page <- function(x, ...) { # nolint: object_name_linter.
  format <- knitr::pandoc_to()
  is_html <- knitr::is_html_output(excludes = c("epub", "epub2", "gfm")) ||
    is.null(format) && knitr::opts_knit$get("out.format") %in% c("html", "markdown")
  if (!is_html) {
    plot(x$p, frames = x$frames, own = x$own)
    return(invisible())
  }
  # One line with no markup, so that no Markdown processor finds anything in it.
  text <- paste(x$html, collapse = "\n")
  for (special in c("&", "\"", "<", ">", "`", "\n")) {
    text <- gsub(special, sprintf("&#%d;", utf8ToInt(special)), text, fixed = TRUE)
  }
  frame <- paste0(
    "<iframe title=\"nprof profile\" sandbox=\"allow-scripts\" style=\"box-sizing: border-box; ",
    "width: 100%; height: ", round(x$height), "px; border: 1px solid #8886; border-radius: 6px\" ",
    "srcdoc=\"", text, "\"></iframe>"
  )
  knitr::asis_output(if (is.null(format)) frame else paste0("\n```{=html}\n", frame, "\n```\n"))
}
