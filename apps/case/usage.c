// Which names an expression uses, and the check that every parameter matters.
#include "case/sections.h"

static bool mentions(App *app, const Node *node, const char *words) {
  const char *text = node->kind == NODE_SCALAR ? node->text : "";
  for (const char *name; (name = names_next(app, &text));)
    if (words_contain(words, name)) return true;
  for (EACH(child, node))
    if (mentions(app, child, words)) return true;
  return false;
}

static void add_dependents(Text *names, const Node *owner) {
  const Node *definitions = node_get(owner, "define");
  for (EACH(definition, definitions))
    if (mentions(names->app, definition, text_string(names)))
      text_add(names, " %s", definition->key);
}

bool depends_on(const Case *problem, const Node *expression, const char *name) {
  const Node *experiments = node_get(problem->root, "experiments");
  Text names = {.app = problem->app};
  text_add(&names, "%s", name);
  for (EACH(experiment, experiments)) add_dependents(&names, experiment);
  add_dependents(&names, problem->root);
  return mentions(problem->app, expression, text_string(&names));
}

static bool is_observed(const Case *problem, const char *parameter) {
  for (int i = 0; i < problem->readings_count; i++)
    if (depends_on(problem, node_get(problem->readings[i].node, "of"), parameter)) return true;
  return false;
}

InvStatus check_parameters_are_used(Case *problem) {
  for (int i = 0; i < problem->parameter_count; i++) {
    const Node *node = problem->parameters[i].node;
    const InvStatus status = inv_pde_check_parameter(problem->pde, node->key);
    if (status && !is_observed(problem, node->key))
      return node_blame_library(problem->app, node, status);
  }
  return INV_SUCCESS;
}
