#include "krylov/spectrum.h"

#include <lapacke.h>
#include <math.h>

enum { STEPS = 10 };

InvStatus inv_estimate_spectrum(InvOperator matrix, InvOperator preconditioner, double enough,
                                InvVector *const work[3], InvSpectrum *spectrum) {
  double diagonal[STEPS], off_diagonal[STEPS], last_rho = 0, last_alpha = 1;
  InvVector *residual = work[0], *direction = work[1], *image = work[2];
  int steps = 0;
  for (double first_rho = 0; steps < STEPS; steps++) {
    INV_TRY(inv_operator_apply(preconditioner, INV_PLAIN, residual, image));
    const double rho = inv_vector_dot(image, residual), beta = steps ? rho / last_rho : 0;
    if (!steps) first_rho = rho;
    if (!(rho / first_rho > enough)) break;
    inv_vector_axpby(direction, 1, image, beta);
    INV_TRY(inv_operator_apply(matrix, INV_PLAIN, direction, image));
    const double alpha = rho / inv_vector_dot(direction, image);
    if (!(alpha > 0 && isfinite(alpha))) break;
    inv_vector_axpy(residual, -alpha, image);
    diagonal[steps] = 1 / alpha + beta / last_alpha;
    if (steps) off_diagonal[steps - 1] = sqrt(beta) / last_alpha;
    last_rho = rho;
    last_alpha = alpha;
  }
  const bool found = steps && !LAPACKE_dsterf_work(steps, diagonal, off_diagonal);
  *spectrum = found ? (InvSpectrum){diagonal[0], diagonal[steps - 1]} : (InvSpectrum){0, 0};
  return INV_SUCCESS;
}
