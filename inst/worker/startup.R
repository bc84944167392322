# R sources this file first of all while the variable R_TESTS names it, even with --vanilla. It may
# run in any version of R, with only the base package, and must leave no trace but the sampler.

local({
  this_file <- Sys.getenv("R_TESTS")
  displaced <- Sys.getenv("NPROF_R_TESTS")

  join <- function() {
    profile <- eval(parse(text = Sys.getenv("NPROF_PROFILE"), keep.source = FALSE), baseenv())
    directory <- profile$directory
    # Once the profile has ended, anyone may make a directory of that name.
    owners <- file.info(c(directory, tempdir()))$uid
    if (!identical(owners[[1]], owners[[2]])) {
      return(FALSE)
    }
    # Every `R CMD` adds to BSTINPUTS. Of those, only BATCH runs the user's code, not a build tool.
    if (Sys.getenv("BSTINPUTS") != profile$bstinputs && !exists(".Last.sys")) {
      return(FALSE)
    }
    # An empty folder tells the profile that this process is missing.
    launcher <- Sys.getenv("NPROF_LAUNCHER")
    absent <- tempfile(paste0(launcher, "-", Sys.getpid(), "-"), directory)
    dir.create(absent, mode = "0700")
    if (identical(profile$r, c(R.home(), R.version.string))) {
      nprof <- loadNamespace("nprof", lib.loc = dirname(dirname(dirname(this_file))))
      if (nprof$join_profile(profile$settings, directory, as.integer(launcher))) {
        unlink(absent, recursive = TRUE)
      }
    }
    TRUE
  }

  give_up <- function(condition) FALSE
  if (!tryCatch(join(), warning = give_up, error = give_up)) {
    Sys.unsetenv(c("R_TESTS", "NPROF_R_TESTS", "NPROF_PROFILE", "NPROF_LAUNCHER"))
    if (nzchar(displaced)) Sys.setenv(R_TESTS = displaced)
  }
  if (nzchar(displaced)) source(displaced)
})
