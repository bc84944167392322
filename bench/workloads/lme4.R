# An optimiser in R that calls C++ and C.
job <- function() {
  model <- r2 ~ Anger + Gender + btype + (1 | id) + (1 | item)
  lme4::glmer(model, family = binomial, data = lme4::VerbAgg)
}
