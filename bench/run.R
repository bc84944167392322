# Runs the benchmarks, all or those named as arguments, and prints one table. Each row is nprof's
# figure beside a peer's or a floor's from the same run. Keep the machine otherwise idle.

rows <- list()

# Scripts that each define job().
workloads <- normalizePath(dir("bench/workloads", full.names = TRUE))
names(workloads) <- sub("[.]R$", "", basename(workloads))

#' Add a row to the table
#' @param what,versus What was measured, and the name of the peer or floor.
#' @param ours,peer The two figures, in `unit`.
#' @param target The largest `ours / peer` that meets the goal, or `NA`.
report <- function(what, ours, peer, versus, unit, target = NA) {
  figure <- function(x) paste(format(signif(x, 3), big.mark = ",", scientific = FALSE), unit)
  rows[[length(rows) + 1]] <<- data.frame(
    what = what, nprof = figure(ours), versus = versus, peer = figure(peer),
    ratio = formatC(ours / peer, digits = 4, format = "fg"),
    goal = if (is.na(target)) "" else format(signif(target, 4)),
    met = if (is.na(target)) "" else if (ours / peer <= target) "yes" else "NO"
  )
}

#' Compile one C file of this folder, and return the library's path
compile_probe <- function(name, libs = "") {
  folder <- tempfile("probe")
  dir.create(folder)
  file.copy(file.path("bench", name), folder)
  processx::run(
    file.path(R.home("bin"), "R"), c("CMD", "SHLIB", name),
    wd = folder, env = c("current", PKG_LIBS = libs)
  )
  file.path(folder, sub("[.]c$", ".so", name))
}

topics <- commandArgs(TRUE)
if (length(topics) == 0) topics <- setdiff(sub("[.]R$", "", dir("bench", "[.]R$")), "run")
for (topic in topics) {
  message("Measuring: ", topic)
  source(file.path("bench", paste0(topic, ".R")))
}

processor <- sub(".*: ", "", grep("^model name", readLines("/proc/cpuinfo"), value = TRUE))
cat(R.version.string, "on", length(processor), "cores of", processor[1], "\n\n")
options(width = 200)
print(do.call(rbind, rows), right = FALSE, row.names = FALSE)
