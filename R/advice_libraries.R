# Warnings about hot libraries that were built in a way that distorts the profile.

library_warnings_max <- 3L

advise_libraries <- function(view) {
  libraries <- timed_libraries(view)
  hot <- distorts(view, libraries$cpu)
  rebuildable <- libraries$origin != "system"
  # The user's own library needs lines even where it only calls others. Someone else's that is
  # stripped but well named is as good as it was meant to be.
  wants_lines <- libraries$own & distorts(view, libraries$total) | libraries$names & hot
  advisers <- list(advise_unoptimised, advise_stripped, advise_no_lines)
  faults <- cbind(
    !libraries$optimised & rebuildable & hot,
    !libraries$names & distorts(view, libraries$nameless),
    !libraries$lines & rebuildable & wants_lines
  )
  rows <- which(rowSums(faults, na.rm = TRUE) > 0)
  rows <- utils::head(rows[order(libraries$cpu[rows], decreasing = TRUE)], library_warnings_max)
  vapply(rows, function(row) {
    library <- take_rows(libraries, row)
    paste(inline_name(library$library), advisers[[which.max(faults[row, ])]](library, view))
  }, "")
}

# `view$libraries` with the self `cpu`, `total` and `nameless` seconds of each, whether it has `own`
# code, and its `origin`: "package", "system" (R too) or "local".
timed_libraries <- function(view) {
  libraries <- merge_rows(view$libraries, "library")$rows
  count <- nrow(libraries)
  functions <- view$functions
  library <- match(functions$library, libraries$library, 0L) * (functions$kind == "native")
  fn <- node_functions(view)
  sums <- group_totals(view, library[fn], count)
  nameless <- library * is_nameless(functions$name)
  libraries$cpu <- sums$self_cpu
  libraries$total <- sums$total_cpu
  libraries$nameless <- group_sums(view$stacks["cpu"], nameless[fn[view$stacks$node]], count)$cpu
  libraries$own <- seq_len(count) %in% library[view$frames$fn[view$frames$own]]
  system <- libraries$package %in% base_packages |
    is.na(libraries$package) & !libraries$own & grepl("/lib(64|exec)?/", libraries$path)
  libraries$origin <- ifelse(system, "system", ifelse(is.na(libraries$package), "local", "package"))
  libraries
}

advise_unoptimised <- function(library, view) {
  remedy <- if (library$origin == "package") {
    paste(
      "pkgload::load_all() does that: run pkgbuild::clean_dll() and",
      "pkgbuild::compile_dll(debug = FALSE), then load it again."
    )
  } else {
    "Compile it with -O2."
  }
  paste("was built with -O0, so its times are not those of a real build.", remedy)
}

advise_stripped <- function(library, view) {
  package <- dQuote(inline_name(library$package), FALSE)
  remedy <- switch(library$origin,
    system = paste(
      "Install its debug symbols: -dbgsym on Debian or Ubuntu (libc6-dbg for libc and libm),",
      "-debuginfo on Fedora."
    ),
    package = paste0("Build it yourself: install.packages(", package, ", type = \"source\")."),
    local = "Build it with -g, and without -s or strip."
  )
  percent <- cpu_percent(view, library$nameless)
  paste("is stripped, so", percent, "of the CPU time has no function name.", remedy)
}

# CPPFLAGS reaches C and every standard of C++, each of which has flags of its own.
advise_no_lines <- function(library, view) {
  paste(
    "was built without -g, so it has no source lines. Add CPPFLAGS += -g to ~/.R/Makevars",
    "(for Fortran, FFLAGS += -g and FCFLAGS += -g), and rebuild it."
  )
}
