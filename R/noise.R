# How large a change between two runs chance explains.

# The chance that sampling alone marks any function of a comparison as changed.
false_alarm_rate <- 0.01
# The same code does not take the same time twice: caches, clock speed and other programs differ.
# This is the standard deviation allowed for that, as a share of a function's time.
run_to_run_share <- 0.05

#' The two factors of noise_limit(). The page applies them to boxes that only it knows
#' @param pooled For each thing compared, the mean of its two times: if nothing changed, both runs
#'   drew their samples from that.
#' @param sample_seconds What one sample stands for.
#' @noRd
noise_factors <- function(pooled, sample_seconds) {
  errors <- -stats::qnorm(false_alarm_rate / 2 / max(sum(pooled > 0), 1))
  list(sampling = errors^2 * 2 * sample_seconds, run_to_run = (errors * run_to_run_share)^2)
}

noise_limit <- function(pooled, sample_seconds) {
  factors <- noise_factors(pooled, sample_seconds)
  sqrt(pooled * (factors$sampling + factors$run_to_run * pooled))
}
