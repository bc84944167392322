# R and native frames interleave exactly.

chains <- c(
  call = "outer > c_call > c_relay > inner > c_burn > c_leaf",
  external = "outer > c_external > c_relay > inner > c_burn > c_leaf",
  dot_c = "outer > c_dot_c > c_leaf",
  fortran = "outer > f_burn > solver::relax > c_spin_",
  promise = "outer > forcer > c_force > inner > c_burn > c_leaf",
  s3 = paste(
    "outer > area > area.circle > NextMethod > area.default >",
    "c_call > c_relay > inner > c_burn > c_leaf"
  ),
  s4 = "outer > size > size,numeric-method > c_call > c_relay > inner > c_burn > c_leaf",
  caught = "outer > tryCatch > c_call > c_relay > inner > c_burn > c_leaf",
  thrice = paste(
    "outer > c_call > c_relay > middle > plain > c_external > c_relay > last > c_call > c_relay",
    "> inner > c_burn > c_leaf"
  )
)

for (compiled in c(FALSE, TRUE)) {
  test_that(paste("chains come out exactly,", if (compiled) "with" else "without", "byte code"), {
    profiles <- in_new_r(
      {
        compiler::enableJIT(0)
        inner <- function() .Call("c_burn", 0.06)
        forcer <- function(promise) .Call("c_force", environment())
        area <- function(x) UseMethod("area")
        assign("area.circle", function(x) NextMethod())
        assign("area.default", function(x) .Call("c_call", inner))
        last <- function() .Call("c_call", inner)
        plain <- function() .External("c_external", last)
        middle <- function() plain()
        prepare <- if (compiled) compiler::cmpfun else identity
        for (name in c("inner", "forcer", "area", "area.circle", "area.default", "last",
                       "plain", "middle")) {
          assign(name, prepare(get(name)))
        }
        setGeneric("size", function(x) standardGeneric("size"))
        setMethod("size", "numeric", prepare(function(x) .Call("c_call", inner)))
        size(1)
        outers <- list(
          call = function() .Call("c_call", inner),
          external = function() .External("c_external", inner),
          dot_c = function() .C("c_dot_c", 0.06),
          fortran = function() .Fortran("f_burn", 0.06),
          promise = function() forcer(inner()),
          s3 = function() area(structure(1, class = "circle")),
          s4 = function() size(1),
          caught = function() tryCatch(.Call("c_call", inner), error = identity),
          thrice = function() .Call("c_call", middle)
        )
        lapply(outers, function(code) {
          assign("outer", prepare(code), globalenv())
          nprof::profile(outer())
        })
      },
      compiled = compiled, libraries = fixture_library("chains")
    )
    for (name in names(chains)) {
      seconds <- chain_seconds(profiles[[name]])
      expect_equal(names(seconds)[[1]], chains[[name]], label = name)
      # Whatever else was sampled lies on the way to the leaf, or beneath it.
      leaf <- sub(".* > ", "", chains[[name]])
      expect_true(all(startsWith(grep(leaf, names(seconds), value = TRUE), chains[[name]])))
    }
  })
}

test_that("seeded random nestings of R and C come out exactly", {
  cases <- in_new_r(
    {
      set.seed(20)
      lapply(1:12, function(case) {
        links <- sample(c("direct", "call", "external", "apply", "promise"), 12, TRUE)
        truth <- character()
        for (i in seq_along(links)) {
          following <- as.name(paste0("f", i + 1))
          code <- switch(links[[i]],
            direct = bquote(.(following)()),
            call = bquote(.Call("c_call", .(following))),
            external = bquote(.External("c_external", .(following))),
            apply = bquote(do.call(.(following), list())),
            promise = bquote(identity(.(following)()))
          )
          prepare <- if (runif(1) < 0.6) compiler::cmpfun else identity
          assign(paste0("f", i), prepare(as.function(list(code), globalenv())), globalenv())
          truth <- c(truth, paste0("f", i), switch(links[[i]],
            call = c("c_call", "c_relay"), external = c("c_external", "c_relay"),
            apply = "do.call", promise = "identity"
          ))
        }
        assign("f13", as.function(alist(.Call("c_burn", 0.03)), globalenv()), globalenv())
        list(truth = c(truth, "f13", "c_burn", "c_leaf"), p = nprof::profile(f1()))
      })
    },
    libraries = fixture_library("chains"), env = c(R_ENABLE_JIT = "0")
  )
  for (case in cases) {
    expect_equal(names(chain_seconds(case$p))[[1]], paste(case$truth, collapse = " > "))
  }
})

test_that("the R frames are those that Rprof sees in the same run", {
  both <- in_new_r(
    {
      leaf <- function() .Call("c_burn", 0.15)
      caught <- function() tryCatch(leaf(), error = identity)
      evaluated <- function() eval(quote(.Call("c_call", through_c)))
      through_c <- function() leaf()
      job <- function() c(caught(), evaluated(), withCallingHandlers(leaf()))
      job()
      Rprof(out <- tempfile(), interval = 0.004)
      p <- nprof::profile(job())
      Rprof(NULL)
      list(p = p, rprof = readLines(out)[-1])
    },
    libraries = fixture_library("chains")
  )
  theirs <- vapply(strsplit(gsub('"', "", both$rprof), " "), function(calls) {
    calls <- rev(calls[seq_len(match("job", calls, 0))])
    # Rprof also lists the builtins, and names a closure by its call.
    paste(sub("<Anonymous>", "through_c", calls[!calls %in% c(".Call", "c")]), collapse = " > ")
  }, "")
  # It also samples the start and stop of the profile, outside job().
  theirs <- sort(table(theirs[nzchar(theirs)]), decreasing = TRUE)
  ours <- chain_seconds(both$p, frames = "all", kinds = "R")
  expect_setequal(names(ours)[1:3], names(theirs)[1:3])
})

test_that("stacks start at the expression, however deep its callers", {
  profiles <- in_new_r(
    {
      work <- function() .Call("c_burn", 0.05)
      descend <- function(n, then) if (n > 0) descend(n - 1, then) else then()
      begin <- function() nprof::profile_start()
      list(
        descend(300, function() nprof::profile(work())),
        descend(20, function() {
          nprof::profile_start()
          work()
          nprof::profile_stop()
        }),
        descend(5, function() {
          descend(5, begin)
          work()
          nprof::profile_stop()
        })
      )
    },
    libraries = fixture_library("chains"), env = c(R_ENABLE_JIT = "0")
  )
  for (p in profiles) {
    expect_equal(names(chain_seconds(p))[[1]], "work > c_burn > c_leaf")
    all_frames <- as.data.frame(p, frames = "all")
    expect_false(any(c("descend", "profile", "source", "main") %in% all_frames$name))
  }
})
