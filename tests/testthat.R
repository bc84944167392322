library(testthat)
library(nprof)

# Under R CMD check, a quick subset that needs no other tools. `make test` runs them all.
quick <- c(
  "aggregate", "as_data_frame", "call_tree", "callers", "combine", "compare", "configure",
  "listing", "print", "profile", "read", "subset", "summary", "validate", "write"
)
test_check("nprof", filter = paste0("^(", paste(quick, collapse = "|"), ")$"))
