/// A misfit that the application computes, with a forward solver and data of its own.
///
/// The search, the Laplace approximation and the chains treat it as they do that of observations,
/// to which it is added. The PDE may then declare nothing but parameters.
///
/// Every rank calls each function together; in an ensemble, every rank of one group. `parameter`
/// holds the values that expressions see, and derivatives are by its entries, with no mass matrix.
/// The vectors are lent for the call, and an output starts as zero. A function may fail on some
/// ranks alone. INV_ERROR_NOT_CONVERGED says that there is no solution at this parameter, so a
/// search shortens its step and a chain rejects its proposal; any other failure ends the work.
#ifndef INVERSE_MISFIT_H
#define INVERSE_MISFIT_H

#include <inverse/model.h>

INV_BEGIN_C

/// Solves the forward problem. The misfit is the negative logarithm of the likelihood, shifted so
/// that it is never negative. Each rank gives its share of it, and the library adds them up.
typedef InvStatus (*InvMisfitFunction)(const InvVector *parameter, double *share, void *user);
/// Called only at the parameter of the last misfit, so the application may keep its state.
typedef InvStatus (*InvGradientFunction)(const InvVector *parameter, InvVector *gradient,
                                         void *user);
/// Likewise, and for the full Hessian only after the gradient. Solves to the relative `tolerance`
/// are enough. An application without second derivatives gives the Gauss-Newton product for both
/// kinds.
typedef InvStatus (*InvHessianFunction)(const InvVector *parameter, InvHessianKind kind,
                                        double tolerance, const InvVector *direction,
                                        InvVector *product, void *user);

/// Collective, before the first solve. `user` is borrowed. `hessian` may be null for the `lbfgs`
/// search, and `gradient` as well for `pcn` chains. `inv_model_verify` checks the derivatives.
INV_API InvStatus inv_model_set_misfit(InvModel *model, InvMisfitFunction misfit,
                                       InvGradientFunction gradient, InvHessianFunction hessian,
                                       void *user);

INV_END_C
#endif
