// The case file as a whole.
#include "case/case.h"

#include "base/input.h"
#include "case/sections.h"

enum { LARGEST_CASE = 16 << 20, FORMAT = 1 };

static const char REQUIRED_KEYS[] = "mesh state residual";
static const char OPTIONAL_KEYS[] = "format parameter define tables fields experiments time "
                                    "quadrature_degree observations solver probes truth_seed";

InvStatus case_open(Case *problem, const char *const *assignments, int count,
                    const char *more_keys) {
  App *app = problem->app;
  char *text = NULL;
  problem->names.app = app;
  TRY(input_read(app, problem->path, LARGEST_CASE, &text));
  TRY(node_parse(app, problem->path, true, text, &problem->root));
  if (problem->root->kind == NODE_NULL) return BAD_NODE(app, problem->root, "the file is empty");
  if (problem->root->kind != NODE_MAP) return read_map(app, problem->root);
  for (int i = 0; i < count; i++) TRY(node_override(app, problem->root, assignments[i]));
  const Node *format = node_get(problem->root, "format");
  double version = FORMAT;
  TRY(read_number(app, format, &version));
  if (version != FORMAT) return BAD_NODE(app, format, "this release reads format %d only", FORMAT);
  return read_keys(app, problem->root, REQUIRED_KEYS,
                   app_format(app, "%s %s", OPTIONAL_KEYS, more_keys));
}

static InvStatus create_pde(Case *problem) {
  App *app = problem->app;
  const Node *degree = node_get(problem->root, "quadrature_degree");
  const char *text = NULL;
  TRY_LIBRARY(app, NULL, inv_pde_create(problem->mesh, &problem->pde));
  TRY(read_text(app, degree, &text));
  if (text) TRY_LIBRARY(app, degree, inv_pde_set(problem->pde, degree->key, text));
  return INV_SUCCESS;
}

static InvStatus pass_setting(const Case *problem, const Node *node, const char *name) {
  App *app = problem->app;
  if (node->kind == NODE_MAP) {
    for (EACH(child, node))
      TRY(pass_setting(problem, child, app_format(app, "%s.%s", name, child->key)));
    return INV_SUCCESS;
  }
  const char *value = NULL;
  TRY(read_text(app, node, &value));
  if (words_contain("True TRUE yes Yes", value)) value = "true";
  if (words_contain("False FALSE no No", value)) value = "false";
  return node_blame_library(app, node, inv_model_set(problem->model, name, value));
}

InvStatus case_pass_settings(const Case *problem, const Node *map) {
  TRY(read_map(problem->app, map));
  return map ? pass_setting(problem, map, map->key) : INV_SUCCESS;
}

static InvStatus create_model(Case *problem) {
  const Node *root = problem->root, *memory = node_get(node_get(root, "time"), "memory");
  TRY_LIBRARY(problem->app, root, inv_model_create(problem->pde, problem->prior, &problem->model));
  if (memory) TRY(pass_setting(problem, memory, "time.memory"));
  return case_pass_settings(problem, node_get(root, "solver"));
}

InvStatus case_build(Case *problem) {
  static InvStatus (*const STEPS[])(Case *) = {read_mesh,
                                               create_pde,
                                               read_time,
                                               read_unknowns,
                                               read_known_fields,
                                               read_curves,
                                               read_experiments,
                                               read_equations,
                                               read_priors,
                                               read_parameter_values,
                                               create_model,
                                               read_observations,
                                               check_parameters_are_used,
                                               read_probes,
                                               check_curves};
  for (int i = 0; i < COUNT_OF(STEPS); i++) TRY(STEPS[i](problem));
  return INV_SUCCESS;
}

void case_destroy(Case *problem) {
  for (int i = 0; i < problem->vector_count; i++) inv_vector_destroy(&problem->vectors[i]);
  inv_model_destroy(&problem->model);
  for (int i = 0; i < problem->readings_count; i++)
    inv_observations_destroy(&problem->readings[i].handle);
  inv_prior_destroy(&problem->prior);
  inv_pde_destroy(&problem->pde);
  inv_mesh_destroy(&problem->mesh);
}

static InvStatus keep_vector(Case *problem, InvStatus created, InvVector *const *vector) {
  TRY_LIBRARY(problem->app, problem->root, created);
  APPEND(problem->app, InvVector *, problem->vectors, problem->vector_count, *vector);
  return INV_SUCCESS;
}

InvStatus case_new_state(Case *problem, InvVector **vector) {
  return keep_vector(problem, inv_pde_create_state_vector(problem->pde, vector), vector);
}

InvStatus case_new_parameter(Case *problem, InvVector **vector) {
  return keep_vector(problem, inv_pde_create_parameter_vector(problem->pde, vector), vector);
}

void declare_name(Case *problem, const char *name) {
  text_add(&problem->names, " %s", name);
}

bool is_declared(const Case *problem, const char *name) {
  return words_contain(text_string(&problem->names), name);
}
