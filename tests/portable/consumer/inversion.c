// Finds the conductivity k in -div(k grad u) = 1 from one reading. With u = 0 at x = 0 and x = 1
// the solution is x (1 - x) / 2k, so a reading of 1/16 in the middle means that k = 2.
#include <stdio.h>

#include <inverse/inverse.h>

int main(void) {
  InvContext *context = NULL;
  InvMesh *mesh = NULL;
  InvPde *pde = NULL;
  InvPrior *prior = NULL;
  InvObservations *readings = NULL;
  InvModel *model = NULL;
  InvVector *k = NULL;
  double found = 0;
  const int failed =
      inv_context_create(MPI_COMM_WORLD, &context) ||
      inv_mesh_create_box(context, "quadrilateral", (int64_t[]){8, 8}, NULL, NULL, &mesh) ||
      inv_pde_create(mesh, &pde) || inv_pde_add_state(pde, "u", "p", 2, 1) ||
      inv_pde_add_constant_parameter(pde, "k") ||
      inv_pde_add_domain_term(pde, "k * dot(grad(u), grad(p)) - p", NULL) ||
      inv_pde_set_dirichlet(pde, "u", "xmin, xmax", "0") || inv_prior_create(pde, &prior) ||
      inv_prior_set(prior, "k", "type", "lognormal") || inv_prior_set(prior, "k", "std", "1") ||
      inv_observations_create(context, "u", 1, &readings) ||
      inv_observations_set(readings, "noise_std", "1e-5") ||
      inv_observations_set_column(readings, "x", (double[]){0.5}) ||
      inv_observations_set_column(readings, "y", (double[]){0.3}) ||
      inv_observations_set_column(readings, "value", (double[]){0.0625}) ||
      inv_model_create(pde, prior, &model) || inv_model_add_observations(model, readings) ||
      inv_pde_create_parameter_vector(pde, &k) || inv_prior_get_mean(prior, k) ||
      inv_map_solve(model, k, NULL) || inv_pde_get_numbers(pde, "k", k, 1, &found);
  if (failed)
    fprintf(stderr, "%s\n", inv_context_error(context));
  else
    printf("k = %.4f\n", found);
  inv_vector_destroy(&k);
  inv_model_destroy(&model);
  inv_observations_destroy(&readings);
  inv_prior_destroy(&prior);
  inv_pde_destroy(&pde);
  inv_mesh_destroy(&mesh);
  inv_context_destroy(&context);
  return failed || !(found > 1.999 && found < 2.001);
}
