# Deep recursion in plain R, with stacks that are never the same twice.
functions <- Filter(is.function, mget(ls(asNamespace("stats"))[1:250], asNamespace("stats")))
job <- function() {
  for (f in functions) compiler::compile(body(f), options = list(suppressAll = TRUE))
}
