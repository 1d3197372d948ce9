// Which names an expression uses, and the check that every parameter matters.
#include <string.h>

#include "case/sections.h"

// Open addressing, so that a long chain of definitions takes linear time.
typedef struct {
  App *app;
  size_t size; // more than twice the names
  const char **entries;
} NameSet;

// The entry that holds a name, or the empty one where it belongs. The hash is FNV-1a.
static const char **find_entry(const NameSet *set, const char *name) {
  uint32_t hash = 2166136261U;
  for (const char *c = name; *c; c++) hash = (hash ^ (unsigned char)*c) * 16777619U;
  size_t place = hash % set->size;
  while (set->entries[place] && strcmp(set->entries[place], name) != 0)
    place = (place + 1) % set->size;
  return &set->entries[place];
}

static bool mentions(const Node *node, const NameSet *names) {
  const char *text = node->kind == NODE_SCALAR ? node->text : "";
  for (const char *name; (name = names_next(names->app, &text));)
    if (*find_entry(names, name)) return true;
  for (EACH(child, node))
    if (mentions(child, names)) return true;
  return false;
}

static size_t count_definitions(const Node *owner) {
  const Node *definitions = node_get(owner, "define");
  return definitions ? (size_t)definitions->count : 0;
}

static void add_dependents(const NameSet *names, const Node *owner) {
  const Node *definitions = node_get(owner, "define");
  for (EACH(definition, definitions))
    if (mentions(definition, names)) *find_entry(names, definition->key) = definition->key;
}

bool depends_on(const Case *problem, const Node *expression, const char *name) {
  const Node *experiments = node_get(problem->root, "experiments");
  size_t most = 1 + count_definitions(problem->root);
  for (EACH(experiment, experiments)) most += count_definitions(experiment);
  NameSet names = {problem->app, 2 * most + 1, NULL};
  names.entries = NEW(problem->app, const char *, names.size);
  *find_entry(&names, name) = name;
  for (EACH(experiment, experiments)) add_dependents(&names, experiment);
  add_dependents(&names, problem->root);
  return mentions(expression, &names);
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
