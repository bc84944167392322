# The R half of the demo: a random walk of a curve, scored by a prior written in R.

prior <- function(curve) {
  roughness <- sum(diff(curve)^2)
  spread <- stats::mad(curve)
  -roughness / spread
}

simulate <- function(steps, points = 20000) {
  set.seed(1)
  .Call("walk", as.integer(steps), numeric(points), prior)
}
