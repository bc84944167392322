# Records inst/extdata/example.rds, which the help pages read. Run it from the package's root.

target <- file.path(normalizePath("inst/extdata"), "example.rds")
source(system.file("examples", "demo.R", package = "nprof"))

# It should say nothing of the machine that it was recorded on.
for (table in c("functions", "frames", "sources")) {
  p[[table]]$file <- basename(p[[table]]$file)
}
p$libraries$path <- p$libraries$library
p$processes$host <- "example"
nprof::write_profile(p, target)
