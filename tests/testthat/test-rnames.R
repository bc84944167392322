# R functions, primitives and lines go by the names that users know.

r_names <- function(p) {
  rows <- nprof::summary(p)
  rows$name[rows$kind == "R" & rows$total_pct > 5]
}

naming_script <- c(
  "burn <- function() .Call('c_burn', 0.04)",
  "named <- function(i) burn()",
  "job <- function() {",
  "  helper <- function(i) burn()",
  "  lapply(1, named)",
  "  vapply(1, function(i) { burn(); 1 }, 0)",
  "  vapply(1, function(i) { burn(); 2 }, 0)",
  "  Map(helper, 1)",
  "  alias <- stats::optimize",
  "  alias(function(x) { burn(); 0 }, 0:1, tol = 10)",
  "  do.call(named, list(1))",
  "  tools <- list(run = function() burn())",
  "  tools$run()",
  "}",
  "nprof::profile(job())"
)

test_that("FUN, f and <Anonymous> become real names, or places of definition", {
  p <- in_new_r(naming_script, quoted = TRUE, keep_source = TRUE,
                libraries = fixture_library("chains"))
  found <- r_names(p)
  expect_equal(setdiff(c("named", "helper", "tools$run"), found), character())
  expect_true(any(c("optimize", "optimise") %in% found))
  expect_equal(setdiff(sprintf("function at script.R:%d:13", 6:7), found), character())
  expect_equal(intersect(found, c("FUN", "f", "alias", "<Anonymous>")), character())
  rows <- nprof::summary(p)
  expect_equal(
    rows$library[rows$name %in% c("job", "Map")],
    c(NA, "base")[order(match(c("job", "Map"), rows$name))]
  )
})

test_that("two closures with no source references are two rows", {
  p <- in_new_r(naming_script, quoted = TRUE, libraries = fixture_library("chains"))
  expect_equal(setdiff(c("function(i) in job", "function(i) in job #2"), r_names(p)), character())
})

test_that("R6 methods are named by the class that defines them", {
  skip_if_not_installed("R6")
  p <- in_new_r(
    {
      animal <- R6::R6Class("Animal", public = list(speak = function() private$think()),
                            private = list(think = function() .Call("c_burn", 0.05)))
      dog <- R6::R6Class("Dog", inherit = animal, public = list(speak = function() super$speak()))
      rex <- dog$new()
      nprof::profile(rex$speak())
    },
    libraries = fixture_library("chains")
  )
  expect_equal(
    names(chain_seconds(p))[[1]], "Dog$speak > Animal$speak > Animal$think > c_burn > c_leaf"
  )
})

for (jit in c("0", "3")) {
  test_that(paste("primitives that share their C code are told apart, with JIT level", jit), {
    profiles <- in_new_r(
      {
        x <- runif(1e6)
        m <- matrix(runif(4e4), 200)
        calls <- alist(
          sum = sum(x), max = max(x), cumsum = cumsum(x), sin = sin(x), exp = exp(x),
          `%*%` = m %*% m, `^` = x^1.5, `[` = x[-1], .subset = .subset(x, -1)
        )
        lapply(calls, function(call) {
          job <- as.function(
            list(bquote(while (.Call("c_cpu_seconds") < end) .(call))), globalenv()
          )
          assign("end", .Call("c_cpu_seconds") + 0.15, globalenv())
          nprof::profile(job())
        })
      },
      libraries = fixture_library("chains"), env = c(R_ENABLE_JIT = jit, OPENBLAS_NUM_THREADS = "1")
    )
    for (name in names(profiles)) {
      rows <- nprof::summary(profiles[[name]])
      rows <- rows[rows$kind == "primitive", ]
      expect_equal(rows$name[which.max(rows$total)], name)
      expect_equal(intersect(rows$name, setdiff(names(profiles), name)), character())
    }
  })
}

test_that("a primitive that is only evaluating its arguments is no caller", {
  p <- in_new_r(c(
    "fit <- function(i) list(value = .Call('c_burn', 0.05))",
    "job <- function() sapply(1, function(i) rep(fit(i)$value, 1))",
    "job <- compiler::cmpfun(job)",
    "nprof::profile(job()[1])"
  ), quoted = TRUE, keep_source = TRUE, libraries = fixture_library("chains"))
  expect_equal(
    names(chain_seconds(p))[[1]],
    "job > sapply > lapply > function at script.R:2:29 > fit > c_burn > c_leaf"
  )
  rows <- as.data.frame(p)
  expect_equal(unique(rows$line[startsWith(rows$name, "function at")]), 2)
})

test_that("the collector is <GC>, and R shows no bare offset", {
  p <- in_new_r({
    nprof::profile(for (i in 1:5) c(gc(), lapply(1:20000, function(i) paste(i))))
  })
  rows <- nprof::summary(p)
  expect_equal(rows$kind[rows$name == "<GC>"], "marker")
  expect_match(names(chain_seconds(p)), "^gc > <GC>$", all = FALSE)
  expect_false(any(grepl("^(libR[.]so|R)[+]0x", rows$name)))
})

test_that("glibc's variant of a routine goes by the routine's name", {
  skip_if_emulated()
  p <- in_new_r({
    x <- runif(1e6)
    nprof::profile(for (i in 1:200) .C("c_dot_c", 0, x, NAOK = TRUE))
  }, libraries = fixture_library("chains"))
  rows <- as.data.frame(p, frames = "all")
  variants <- rows$name[grepl("^__mem(cpy|move)_", rows$symbol)]
  skip_if(length(variants) == 0, "glibc has no symbols")
  expect_match(variants, "^mem(cpy|move)$")
})

line_seconds <- function(p, line, name = "job") {
  rows <- nprof::summary(p, by = "line")
  sum(rows$total[rows$name == name & rows$line %in% line])
}

for (compiled in c(FALSE, TRUE)) {
  test_that(paste("R lines get their shares,", if (compiled) "with" else "without", "byte code"), {
    p <- in_new_r(c(
      "job <- function(rounds, n) {",
      "  for (round in seq_len(rounds)) {",
      "    for (i in seq_len(n)) x <- i * 2 + 1",
      "    for (i in seq_len(3 * n)) x <- i * 2 + 1",
      "  }",
      "}",
      "if (compiled) job <- compiler::cmpfun(job)",
      "nprof::profile(job(12, (if (compiled) 1e6 else 1e5) / slowness))"
    ), quoted = TRUE, compiled = compiled, slowness = if (is_emulated) 20 else 1,
    keep_source = TRUE, env = c(R_ENABLE_JIT = "0"))
    expect_share(line_seconds(p, 3), p, 1 / 4)
    expect_share(line_seconds(p, 4), p, 3 / 4)
  })

  test_that(paste("a promise's line goes to the function that wrote it, compiled:", compiled), {
    p <- in_new_r(c(
      "relay <- function(x) {",
      "  x",
      "}",
      "job <- function() {",
      "  relay(tryCatch({",
      "    .Call('c_burn', 0.1)",
      "    .Call('c_burn', 0.3)",
      "  }))",
      "}",
      "if (compiled) job <- compiler::cmpfun(job)",
      "nprof::profile({",
      "  job()",
      "})"
    ), quoted = TRUE, compiled = compiled, keep_source = TRUE, env = c(R_ENABLE_JIT = "0"),
    libraries = fixture_library("chains"))
    expect_share(line_seconds(p, 6), p, 1 / 4)
    expect_share(line_seconds(p, 7), p, 3 / 4)
    expect_equal(line_seconds(p, 5:8, "relay"), 0)
    expect_share(line_seconds(p, 12, "<top level>"), p, 0.99)
    expect_match(p$sources$text, "relay(tryCatch({", fixed = TRUE, all = FALSE)
  })
}
