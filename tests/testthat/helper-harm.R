# Jobs that have broken other profilers. Each returns what it would return unprofiled. The tests run
# each once, and the soak over and over.

harm_library <- function() fixture_library("harm")

harm_plugins <- function() {
  vapply(1:2, function(number) {
    source <- file.path(withr::local_tempdir(), "plugin.c")
    writeLines(sprintf(
      "int plugin(void) { for (volatile int i = 0; i < %d; i++); return %d; }",
      30000 * number, number
    ), source)
    build_library(source, paste0("plugin", number))
  }, "")
}

harm_jobs <- alist(
  throw = .Call("h_throw", 5000),
  backtrace = .Call("h_backtrace", 30000),
  iterate = .Call("h_iterate", 30000),
  dlopen = .Call("h_dlopen", 300, plugins),
  malloc = .Call("h_malloc", 12),
  system_calls = .Call("h_system_calls", 150),
  expression_limit = local({
    endless <- function(n) endless(n + 1)
    replicate(10, inherits(tryCatch(endless(1), error = identity), "error"))
  }),
  c_stack_limit = local({
    before <- options(expressions = 5e5)
    on.exit(options(before))
    endless <- function(n) vapply(n + 1, endless, 0)
    replicate(3, inherits(tryCatch(endless(1), error = identity), "error"))
  }),
  gctorture = local({
    gctorture(TRUE)
    on.exit(gctorture(FALSE))
    lapply(1:2, function(i) i + 1)
  }),
  conditions = vapply(1:3000, function(i) {
    withRestarts(
      withCallingHandlers(
        tryCatch(if (i %% 2) stop("odd") else warning("even"), error = function(e) 1, finally = i),
        warning = function(w) invokeRestart("skip", 2)
      ),
      skip = identity
    )
  }, 0),
  tail_calls = local({
    call_on <- if (exists("Tailcall")) quote(Tailcall(count, n - 1)) else quote(count(n - 1))
    count <- eval(bquote(function(n) if (n > 0) .(call_on) else "done"))
    unique(replicate(1000, count(100)))
  }),
  browser = local({
    stop_here <- function(x) {
      browser()
      sum(sqrt(seq_len(x)))
    }
    utils::capture.output(total <- stop_here(3e6))
    total
  }),
  finalizers = local({
    finalized <- 0
    for (i in 1:500) reg.finalizer(new.env(), function(e) finalized <<- finalized + sum(1:100 + 0))
    gc()
    finalized
  }),
  rprof = local({
    Rprof(out <- tempfile(), interval = 0.002, line.profiling = TRUE)
    on.exit(unlink(out))
    burning <- function() .Call("h_burn", 0.1)
    burning()
    Rprof(NULL)
    any(grepl("burning", readLines(out)))
  }),
  random = local({
    set.seed(1)
    c(sum(rnorm(5e5)), sum(solve(matrix(runif(1e4), 100))))
  })
)

#' Run each job plainly, then profiled at the shortest interval, until `seconds` have passed
#' @return For each job, its plain result, whether all others were the same, and their samples.
run_harm_jobs <- function(timer, memory = FALSE, seconds = 0) {
  jobs <- harm_jobs
  in_new_r(
    {
      ends <- Sys.time() + seconds
      results <- lapply(jobs, function(job) list(plain = eval(job), same = TRUE, samples = 0))
      repeat {
        for (name in names(jobs)) {
          p <- nprof::profile(value <- eval(jobs[[name]]), interval = 0.0001, memory = memory)
          results[[name]]$same <- results[[name]]$same && identical(value, results[[name]]$plain)
          results[[name]]$samples <- results[[name]]$samples + sum(p$stacks$samples)
        }
        if (Sys.time() > ends) break
      }
      results
    },
    jobs = jobs, plugins = harm_plugins(), seconds = seconds, memory = memory,
    libraries = harm_library(), timer = timer, timeout = seconds + 300,
    env = c(`_R_CHECK_BROWSER_NONINTERACTIVE_` = "false")
  )
}

# The help topics whose examples print differently in a profiled process. Those that differ between
# two plain runs too, by their timings or addresses, are set aside.
changed_examples <- function(package, topics, timeout = 600) {
  run <- function(profiled, topics) {
    in_new_r(
      {
        library(package, character.only = TRUE)
        pdf(NULL)
        setwd(tempdir())
        lapply(stats::setNames(nm = topics), function(topic) {
          set.seed(1)
          show <- function() try(example(topic, package, character.only = TRUE, local = TRUE), TRUE)
          printed <- utils::capture.output(
            invisible(if (profiled) nprof::profile(show(), interval = 0.0001) else show())
          )
          timings <- outer(grep("user +system +elapsed", printed), 0:1, `+`)
          gsub("0x[0-9a-f]+", "", printed[!seq_along(printed) %in% timings])
        })
      },
      package = package, topics = topics, profiled = profiled, timeout = timeout
    )
  }
  plain <- run(FALSE, topics)
  stopifnot(sum(lengths(plain)) > 0)
  changed <- topics[!mapply(identical, plain, run(TRUE, topics))]
  if (length(changed) == 0) {
    return(changed)
  }
  changed[mapply(identical, plain, run(FALSE, topics))[changed]]
}
