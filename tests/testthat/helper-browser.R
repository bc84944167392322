# Headless Chromium, driven through browser/driver.mjs.

browser_timeout_s <- 90

# Returns a function that runs one of the driver's commands. Any console message, error or request
# from the page is an error here.
local_browser <- function(driver = testthat::test_path("browser", "driver.mjs"),
                          env = parent.frame()) {
  modules <- Sys.getenv("NPROF_NODE_MODULES")
  programs <- Sys.which(c("node", "chromium"))
  testthat::skip_if_not(all(nzchar(programs)), "node and chromium are not both on PATH")
  testthat::skip_if_not(nzchar(modules), "NPROF_NODE_MODULES is not set")
  testthat::skip_if_not_installed("processx")
  testthat::skip_if_not_installed("jsonlite")
  process <- processx::process$new(
    programs[["node"]], c(driver, normalizePath(modules), programs[["chromium"]]),
    stdin = "|", stdout = "|", stderr = "", encoding = "UTF-8"
  )
  withr::defer(envir = env, {
    close(process$get_input_connection())
    process$wait(10000)
    process$kill_tree()
  })
  function(...) {
    process$write_input(paste0(jsonlite::toJSON(list(...), auto_unbox = TRUE), "\n"))
    deadline <- Sys.time() + browser_timeout_s
    while (length(line <- process$read_output_lines(1)) == 0) {
      if (!process$is_alive() || Sys.time() > deadline) stop("The browser did not answer.")
      process$poll_io(1000)
    }
    reply <- jsonlite::fromJSON(line)
    if (length(reply$problems) > 0) stop(paste(reply$problems, collapse = "\n"))
    reply$value
  }
}

page_file <- function(p, ...) nprof::write_profile(p, tempfile(fileext = ".html"), ...)
