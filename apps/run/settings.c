// The settings that the library works with.
#include "run/run.h"

typedef struct {
  Text lines;
  const char *prefix;
} List;

static void add_line(const char *name, const char *value, void *user) {
  List *list = user;
  text_add(&list->lines, "%s%s: %s\n", list->prefix, name, value);
}

const char *run_list_settings(const Run *run) {
  List list = {.lines = {.app = run->app}, .prefix = "laplace."};
  if (run->laplace) inv_laplace_list_settings(run->laplace, add_line, &list);
  list.prefix = "mcmc.";
  if (run->mcmc) inv_mcmc_list_settings(run->mcmc, add_line, &list);
  list.prefix = "";
  inv_model_list_settings(run->problem.model, add_line, &list);
  return text_string(&list.lines);
}
