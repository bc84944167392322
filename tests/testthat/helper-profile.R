# Profiles made by hand, and at random.

# A profile from stacks written as text, root first, such as
# `"main@a.R:3* > .Call/primitive > solve/native[a.so]@a.c:10*" = 2, "main > <GC>" = 1`.
#
# A frame is `name/kind[library]@file:line` and then flags: `*` own, `~` plumbing, `^` inlined. All
# but the name is optional; `<...>` is a marker. Each value is seconds: of waiting if the stack ends
# in `<wait>`, else of CPU. `thread` (rows of `threads`), `alloc` and `peak` go with the stacks.
# `parts` gives other tables and `info`, as to new_profile().
text_profile <- function(..., thread = 1L, alloc = 0, peak = 0, parts = list()) {
  seconds <- c(...)
  paths <- strsplit(names(seconds), " > ", fixed = TRUE)
  labels <- unique(unlist(paths))
  nodes <- path_nodes(lapply(paths, match, labels))
  waits <- endsWith(names(seconds), "<wait>")
  seconds <- unname(seconds) + 0
  each <- function(x) rep_len(x, length(seconds))
  threads <- 99L + seq_len(max(thread))
  starts <- cumsum(seconds) - seconds
  made <- c(parse_frames(labels), list(
    info = list(elapsed = sum(seconds), interval = 0.001, memory = any(alloc > 0)),
    nodes = nodes[c("parent", "frame")],
    threads = list(pid = rep(100L, max(thread)), thread = threads, name = rep("R", max(thread))),
    stacks = list(
      node = nodes$ends, thread = each(as.integer(thread)), samples = round(seconds * 1000),
      cpu = seconds * !waits, wait = seconds * waits, alloc = each(alloc), peak = each(peak)
    ),
    timeline = list(stack = seq_along(seconds), time = starts, duration = seconds),
    processes = list(pid = 100L, host = "host")
  ))
  check_profile(new_profile(utils::modifyList(made, parts)))
}

parse_frames <- function(labels) {
  pattern <- paste0(
    "(?s)^(.+?)(?:/(R|primitive|native|region))?(?:\\[([^]]+)\\])?",
    "(?:@([^:]+?)(?::([0-9]+))?)?([*~^]*)\\z"
  )
  field <- function(i) {
    text <- sub(pattern, paste0("\\", i), labels, perl = TRUE)
    replace(text, !nzchar(text), NA)
  }
  name <- field(1)
  marker <- grepl("^<.*>$", name) & name != "<top level>"
  kind <- ifelse(is.na(field(2)), ifelse(marker, "marker", "R"), field(2))
  functions <- list2DF(list(
    name = name, kind = kind, library = field(3), package = sub("[.]so$", "", field(3)),
    file = field(4), symbol = ifelse(kind == "native", paste0(name, "()"), NA_character_)
  ))
  key <- do.call(paste, functions)
  flag <- function(x) grepl(x, field(6), fixed = TRUE)
  list(
    functions = functions[!duplicated(key), ],
    frames = list(
      fn = match(key, unique(key)), file = field(4), line = as.integer(field(5)),
      own = flag("*"), plumbing = flag("~"), inlined = flag("^")
    )
  )
}

path_nodes <- function(paths) {
  seen <- new.env()
  parent <- frame <- ends <- integer()
  for (path in paths) {
    node <- 0L
    for (step in path) {
      edge <- paste(node, step)
      if (is.null(seen[[edge]])) {
        seen[[edge]] <- length(parent) + 1L
        parent[[seen[[edge]]]] <- node
        frame[[seen[[edge]]]] <- step
      }
      node <- seen[[edge]]
    }
    ends <- c(ends, node)
  }
  list(parent = parent, frame = frame, ends = ends)
}

# A small profile with recursion, plumbing, regions, markers, waiting, memory and three threads. The
# caller's random stream is left alone.
random_profile <- function(seed, stacks = 30, depth = 8) {
  withr::local_seed(seed)
  calls <- c(
    "main@job.R:1*", "main@job.R:2*", "fit@job.R:7*", "callback*", "lm[stats]", "fit[other]",
    "doTryCatch[base]~", "Rf_eval/native[libR.so]~", "sum/primitive[base]", "setup/region",
    "solve/region", "step/native[job.so]@job.cpp:5*", "step/native[job.so]@job.cpp:9*",
    "arma::dot/native[job.so]@/lib/arma/include/dot.h:3^~", "ddot/native[libblas.so]"
  )
  leaves <- list(NULL, "<GC>", "<wait>", "<OpenMP spin>")
  text <- replicate(stacks, {
    path <- sample(calls, sample(depth, 1), replace = TRUE)
    paste(c(path, sample(leaves, 1, prob = c(7, 1, 1, 1))[[1]]), collapse = " > ")
  })
  text_profile(
    stats::setNames(sample(200, stacks, replace = TRUE) / 1000, text),
    thread = sample(3, stacks, replace = TRUE),
    alloc = 1024 * sample(0:9, stacks, replace = TRUE), peak = 64 * stats::rbinom(stacks, 3, 0.2),
    parts = list(regions = list(name = c("setup", "solve"), entries = c(2, 50)))
  )
}

# The frames of each stack, root first, found the slow way.
stack_frames <- function(p) {
  lapply(p$stacks$node, function(node) {
    frames <- integer()
    while (node > 0) {
      frames <- c(p$nodes$frame[[node]], frames)
      node <- p$nodes$parent[[node]]
    }
    frames
  })
}

# Seconds by stack, named by its functions as in "main > fit".
stack_seconds <- function(p) {
  name <- p$functions$name[p$frames$fn]
  text <- vapply(stack_frames(p), function(frames) paste(name[frames], collapse = " > "), "")
  vapply(split(p$stacks$cpu + p$stacks$wait, factor(text, unique(text))), sum, 0)
}

# A sampler in C++ that calls back into R, as a user would see it.
gibbs_profile <- function(parts = list()) {
  line <- function(n) {
    gibbs <- paste0("gibbs/native[sourceCpp_2.so]@/home/gibbs.cpp:", n, "*")
    paste("run@/home/job.R:2* > .Call/primitive >", gibbs)
  }
  inlined <- function(name) paste0(name, "/native[sourceCpp_2.so]@/lib/arma/include/Mat.h:9^~")
  stacks <- c(
    paste(line(6), inlined("Rcpp::Function::operator()"), "Rf_eval/native~ > prior*", sep = " > "),
    paste(line(5), inlined("arma::dot"), "ddot/native[libblas.so]", sep = " > "),
    paste(line(4), inlined("arma::Row::Row"), inlined("arma::subview::extract"), sep = " > "),
    line(4), line(3), "run@/home/job.R:3* > sum/primitive[base]", "run@/home/job.R:3* > <GC>"
  )
  cpp <- c(
    "// A sampler.", "double gibbs(mat X) {", "  for (int i = 0; i < n; i++) {",
    "\trowvec r = X.row(i);", "    m += dot(r, b);", "    lp += as<double>(prior(p));", "  }",
    "  return m;", "}", "", "void other() {}", ""
  )
  sources <- list(
    file = c("/home/gibbs.cpp", "/home/job.R"),
    text = c(paste(cpp, collapse = "\n"), "run <- function() {\n  x <- gibbs(X)\n  sum(x)\n}\n")
  )
  seconds <- stats::setNames(c(1.6, 0.7, 0.4, 0.1, 0.1, 0.06, 0.04), stacks)
  p <- text_profile(seconds, parts = c(list(sources = sources), parts))
  p$functions$line <- unname(c(gibbs = 2L, run = 1L)[p$functions$name])
  p
}

# A column of a reader's result, named by another.
column_by <- function(result, column, by = "name") stats::setNames(result[[column]], result[[by]])

# Every reader, with its printing.
read_every_way <- function(p, name) {
  groupings <- c("function", "own", "line", "library", "kind", "region", "thread", "process")
  results <- c(lapply(groupings, nprof::summary, p = p), list(
    p, call_tree(p), call_tree(p, inverted = TRUE), callers(p, name), callees(p, name),
    listing(p, name), subset(p, focus = name), c(p, p), compare_profiles(p, p)
  ))
  as.data.frame(p)
  utils::capture.output(for (result in results) print(result))
}
