// The C half of the demo: a Metropolis walk that calls Fortran and R.
#include <R.h>
#include <Rinternals.h>
#include <math.h>

void F77_NAME(smooth)(const double *rough, double *smoothed, const int *count);

static void perturb(const double *curve, double *noisy, int count) {
  for (int i = 0; i < count; i++)
    noisy[i] = curve[i] + 0.1 * norm_rand();
}

static double score(SEXP prior, SEXP curve) {
  SEXP call = PROTECT(Rf_lang2(prior, curve));
  double value = Rf_asReal(Rf_eval(call, R_GlobalEnv));
  UNPROTECT(1);
  return value;
}

SEXP walk(SEXP steps, SEXP curve, SEXP prior) {
  int count = Rf_length(curve);
  double *noisy = (double *)R_alloc(count, sizeof(double));
  double current = -INFINITY;
  PROTECT_INDEX index;
  PROTECT_WITH_INDEX(curve, &index);
  GetRNGstate();
  for (int step = Rf_asInteger(steps); step > 0; step--) {
    SEXP proposal = PROTECT(Rf_allocVector(REALSXP, count));
    perturb(REAL(curve), noisy, count);
    F77_CALL(smooth)(noisy, REAL(proposal), &count);
    double proposed = score(prior, proposal);
    if (log(unif_rand()) < proposed - current) {
      REPROTECT(curve = proposal, index);
      current = proposed;
    }
    UNPROTECT(1);
  }
  PutRNGstate();
  UNPROTECT(1);
  return curve;
}
