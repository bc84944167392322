# Profiles a small program in which R calls C, and C calls Fortran and R. Run it with Rscript.

build <- tempfile("demo")
dir.create(build)
example <- system.file("examples", c("demo.c", "smooth.f90", "model.R"), package = "nprof")
invisible(file.copy(example, build))
setwd(build)
writeLines(paste(c("CFLAGS", "FFLAGS", "FCFLAGS"), "+= -g"), "flags")
status <- system2(
  file.path(R.home("bin"), "R"), c("CMD", "SHLIB", "demo.c", "smooth.f90"),
  stdout = FALSE, env = "R_MAKEVARS_USER=flags"
)
stopifnot("the example needs a C and a Fortran compiler" = status == 0)
dyn.load("demo.so")
source("model.R", keep.source = TRUE)

p <- nprof::profile(simulate(steps = 300))
print(p)
cat("\n")
print(head(nprof::summary(p), 8))
cat("\n")
print(nprof::call_tree(p, min_pct = 2))
