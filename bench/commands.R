# The fixed cost of each call that records or sets up, in new processes.

local({
  measure <- function() {
    ms <- function(code) {
      started <- Sys.time()
      code
      1000 * as.numeric(Sys.time() - started)
    }
    usual_ms <- function(run, times) stats::median(replicate(times, ms(run())))
    loop <- compiler::cmpfun(function(wrap) for (i in 1:1e5) wrap("name", NULL))
    usual_ms(function() NULL, 3)
    found <- c(library = ms(library(nprof)), first = ms(nprof::profile(NULL)))

    script <- tempfile(fileext = ".R")
    writeLines("invisible()", script)
    runs <- list(
      profile = function() nprof::profile(NULL),
      nprof = function() nprof::nprof(NULL),
      by_hand = function() list(nprof::profile_start(), nprof::profile_stop()),
      last = nprof::last_profile,
      header = function() suppressMessages(nprof::use_nprof(tempfile())),
      region = function() loop(nprof::region),
      call = function() loop(function(name, expr) expr),
      Rscript = function() system2(file.path(R.home("bin"), "Rscript"), script),
      script = function() nprof::profile_script(script)
    )
    found <- c(found, vapply(runs, usual_ms, 0, 9), diagnose = ms(nprof::diagnose()))
    nprof::profile(found[["region_on"]] <- usual_ms(runs$region, 3))
    found[["make"]] <- ms(cl <- parallel::makeCluster(2))
    on.exit(parallel::stopCluster(cl))
    c(found, cluster = usual_ms(function() nprof::profile_cluster(cl, NULL), 5))
  }
  ms <- as.list(apply(replicate(3, callr::r(measure)), 1, stats::median))

  report("library(nprof)", ms$library, 30, "goal", "ms", 1)
  report("an empty profile, the first", ms$first, 5, "goal", "ms", NA)
  report("an empty profile()", ms$profile, 5, "goal", "ms", 1)
  report("an empty nprof()", ms$nprof, 5, "goal", "ms", 1)
  report("profile_start() and profile_stop()", ms$by_hand, 5, "goal", "ms", 1)
  report("last_profile()", ms$last, ms$profile, "an empty profile", "ms")
  report("use_nprof()", ms$header, ms$profile, "an empty profile", "ms")
  report("1e5 of region(), no profile", ms$region, ms$call, "an empty function", "ms")
  report("1e5 of region(), profiling", ms$region_on, ms$call, "an empty function", "ms")
  report("an empty profile_script()", ms$script, ms$Rscript, "Rscript", "ms")
  report("an empty profile_cluster() of 2", ms$cluster, ms$make, "makeCluster()", "ms")
  report("diagnose()", ms$diagnose, ms$Rscript, "Rscript", "ms")
})
