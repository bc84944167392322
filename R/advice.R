# What distorts a profile, and the remedy. Each function gives sentences, or nothing.

# A fault is worth a warning once it touches this share of the time, and so many samples.
distorting_share <- 0.1
distorting_samples <- 5
waiting_share <- 0.2
samples_enough <- 100
notes_max <- 8L
note_chars_max <- 500L

spin_remedies <- c(
  "<OpenMP spin>" = "OpenMP threads waiting for work. Try OMP_NUM_THREADS=1",
  "<OpenBLAS spin>" = "OpenBLAS threads waiting for work. Try OPENBLAS_NUM_THREADS=1",
  "<TBB spin>" = "TBB threads waiting for work. Try RCPP_PARALLEL_NUM_THREADS=1"
)
spin_markers <- names(spin_remedies)

#' Every warning for a profile
#' @param view,functions The view that is shown, and by_function() of it.
#' @param whole,charges The unfolded view, and own_charges() of it.
#' @noRd
advice <- function(view, functions, whole, charges) {
  c(
    if (view$info$partial) "This profile is partial: an error or interrupt ended the run.",
    advise_workers(view),
    advise_samples(view),
    advise_waiting(whole, charges),
    advise_markers(view, functions),
    advise_libraries(view),
    advise_source_references(whole, charges),
    advise_notes(view)
  )
}

cpu_percent <- function(view, cpu) format_percent(100 * share(cpu, sum(view$stacks$cpu)))

distorts <- function(view, cpu) {
  part <- share(cpu, sum(view$stacks$cpu))
  part >= distorting_share & part * sum(running_samples(view)) >= distorting_samples
}

advise_workers <- function(view) {
  pid <- view$processes$pid[view$processes$status == "missing"]
  if (length(pid) > 0) {
    paste0(
      "Time is missing from ", count_of(length(pid), "worker"), " (pid ", toString(pid, width = 40),
      "). Let workers end normally, and install nprof where they run."
    )
  }
}

advise_samples <- function(view) {
  samples <- sum(running_samples(view))
  mostly_waits <- sum(view$stacks$wait) > sum(view$stacks$cpu)
  if (samples >= samples_enough || mostly_waits) {
    return(NULL)
  }
  remedy <- "Give it more work, or repeat it: nprof(for (i in 1:100) ...)."
  if (samples == 0) {
    paste("Nothing was sampled: the code ran too briefly.", remedy)
  } else {
    # Two standard errors of a share of one half.
    error <- format_count(100 / sqrt(samples))
    paste0("With so few samples, a share may be off by ", error, " points. ", remedy)
  }
}

advise_waiting <- function(whole, charges) {
  wait <- whole$stacks$wait * !whole$threads$pid[whole$stacks$thread] %in% worker_pids(whole)
  elapsed <- max(whole$info$elapsed, sum(wait), na.rm = TRUE)
  if (share(sum(wait), elapsed) < waiting_share) {
    return(NULL)
  }
  by_row <- group_sums(list(wait), charges$row, nrow(charges$rows))[[1]]
  row <- which.max(by_row)
  via <- setdiff(main_vias(charges, wait)[[row]], c(NA, "<wait>"))
  place <- c(
    if (length(via) > 0) paste("in", inline_name(via)),
    if (charges$is_own[[row]]) paste("from", inline_name(own_places(take_rows(charges$rows, row))))
  )
  most <- if (by_row[[row]] > sum(wait) / 2) ", mostly" else ", longest"
  paste0(
    "R spent ", format_percent(100 * sum(wait) / elapsed), " of the elapsed time waiting",
    if (length(place) > 0) paste(c(most, place), collapse = " "), ". See call_tree(p)."
  )
}

advise_markers <- function(view, functions) {
  texts <- c(
    structure(paste0("is ", spin_remedies, " before R starts."), names = spin_markers),
    "<unsampled>" = paste(
      "has no stack (<unsampled>): threads ended too soon to be sampled, or blocked signals.",
      "See summary(p, by = \"thread\")."
    ),
    "<truncated>" = paste(
      "has frames missing (<truncated>), so some callers' totals are too low.",
      "See callees(p, \"<truncated>\") for the code that hides them."
    )
  )
  rows <- functions$kind == "marker" & functions$name %in% names(texts)
  rows <- which(rows & distorts(view, functions$total_cpu))
  percent <- cpu_percent(view, functions$total_cpu[rows])
  sprintf("%s of the CPU time %s", percent, texts[functions$name[rows]])
}

advise_source_references <- function(whole, charges) {
  rows <- charges$rows
  bare <- charges$is_own & rows$kind == "R" & is.na(rows$file) & rows$name != top_level &
    !rows$library %in% base_packages
  if (!distorts(whole, sum(rows$self_cpu[bare]))) {
    return(NULL)
  }
  package <- rows$library[bare][[which.max(rows$self_cpu[bare])]]
  remedy <- if (package %in% whole$functions$package && !is.na(package)) {
    paste0(
      "Load ", inline_name(package), " with pkgload::load_all(), or install it with ",
      "R CMD INSTALL --with-keep.source."
    )
  } else {
    "Use source(file, keep.source = TRUE), or run the script with nprof::profile_script()."
  }
  paste("Your R functions have no source references, so they have no lines.", remedy)
}

advise_notes <- function(view) {
  notes <- unique(view$notes$text)
  c(
    clip(printable(utils::head(notes, notes_max)), note_chars_max),
    if (length(notes) > notes_max) "There are more notes in p$notes."
  )
}
