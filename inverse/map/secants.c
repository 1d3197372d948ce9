#include "map/secants.h"

typedef struct {
  InvPair step;
  InvVector *change;
  double curvature, weight;
} Secant;

struct InvSecants {
  InvPool *pool;
  InvPrior *prior;
  double tolerance;
  int capacity, count, first;
  int committed;
  Secant *ring; // whose vectors are made as they are needed
};

InvStatus inv_pair_create(InvPool *pool, const InvLayout *layout, InvPair *pair) {
  INV_TRY(inv_vector_new(pool, layout, INV_DOUBLE, &pair->primal));
  return inv_vector_new(pool, layout, INV_DOUBLE, &pair->dual);
}

void inv_pair_axpby(InvPair y, double a, InvPair x, double b) {
  if (b == 0) {
    inv_vector_copy(y.primal, a, x.primal);
    inv_vector_copy(y.dual, a, x.dual);
  } else {
    inv_vector_axpby(y.primal, a, x.primal, b);
    inv_vector_axpby(y.dual, a, x.dual, b);
  }
}

InvStatus inv_secants_create(InvPool *pool, InvPrior *prior, double tolerance, int capacity,
                             InvSecants **secants) {
  INV_TRY(INV_NEW(pool, 1, secants));
  **secants = (InvSecants){pool, prior, tolerance, .capacity = capacity};
  return INV_NEW(pool, capacity, &(*secants)->ring);
}

static Secant *secant_at(const InvSecants *secants, int age_rank) {
  return &secants->ring[(secants->first + age_rank) % secants->capacity];
}

InvStatus inv_secants_add(InvSecants *secants, InvPair step, const InvVector *change) {
  if (secants->count == secants->capacity) return INV_SUCCESS;
  const double curvature = inv_vector_dot(step.primal, change);
  if (!(curvature > 1e-8 * inv_vector_dot(step.primal, step.dual))) return INV_SUCCESS;
  Secant *secant = secant_at(secants, secants->count);
  if (!secant->change) {
    INV_TRY(inv_pair_create(secants->pool, change->layout, &secant->step));
    INV_TRY(inv_vector_new(secants->pool, change->layout, INV_DOUBLE, &secant->change));
  }
  inv_pair_axpby(secant->step, 1, step, 0);
  inv_vector_copy(secant->change, 1, change);
  secant->curvature = curvature;
  secants->count++;
  return INV_SUCCESS;
}

void inv_secants_commit(InvSecants *secants, int kept) {
  if (secants->count > kept) {
    secants->first = kept ? (secants->first + secants->count - kept) % secants->capacity : 0;
    secants->count = kept;
  }
  secants->committed = secants->count;
}

InvStatus inv_secants_apply(InvSecants *secants, const InvVector *x, InvPair y) {
  inv_vector_copy(y.dual, 1, x);
  for (int i = secants->committed - 1; i >= 0; i--) {
    Secant *secant = secant_at(secants, i);
    secant->weight = inv_vector_dot(secant->step.primal, y.dual) / secant->curvature;
    inv_vector_axpy(y.dual, -secant->weight, secant->change);
  }
  INV_TRY(inv_prior_apply_covariance(secants->prior, secants->tolerance, y.dual, y.primal));
  for (int i = 0; i < secants->committed; i++) {
    const Secant *secant = secant_at(secants, i);
    const double back = inv_vector_dot(secant->change, y.primal) / secant->curvature;
    inv_pair_axpby(y, secant->weight - back, secant->step, 1);
  }
  return INV_SUCCESS;
}
