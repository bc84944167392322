# One long call into templated C++ and Fortran.
library(OpenMx)
mxOption(NULL, "Number of Threads", 1)
set.seed(1)
ability <- rnorm(1500)
scores <- as.data.frame(replicate(11, 0.7 * ability + rnorm(1500)))
scores[matrix(runif(1500 * 11) < 0.1, 1500)] <- NA
model <- mxModel(
  "one_factor",
  type = "RAM", manifestVars = names(scores), latentVars = "G",
  mxPath("G", names(scores), values = 0.5), mxPath(names(scores), arrows = 2, values = 1),
  mxPath("G", arrows = 2, free = FALSE, values = 1), mxPath("one", names(scores)),
  mxData(scores, type = "raw")
)
job <- function() mxRun(model, silent = TRUE)
