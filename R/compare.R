# Comparing two profiles.

# A string for each row of `p$functions` that is the same after a rebuild. Several rows may share one.
function_keys <- function(p) {
  fns <- p$functions
  paste(fns$name, fns$kind, stable_library(fns$library), base_name(fns$file), sep = "\r")
}

# sourceCpp() numbers each build's library anew.
stable_library <- function(library) sub("^sourceCpp_[0-9]+", "sourceCpp", valid_text(library))
