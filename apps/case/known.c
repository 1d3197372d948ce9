// What a case knows from data: `tables` of one variable, and `fields`.
#include <string.h>

#include "case/sections.h"

static int count_unused(const Table *table, int *first) {
  int count = 0;
  for (int i = table->column_count - 1; i >= 0; i--)
    if (!table->columns[i].used && *table->columns[i].name) *first = i, count++;
  return count;
}

// The column called `value` or `name`, or NO_COLUMN.
static InvStatus use_named_values(App *app, Table *table, const char *name, int *column) {
  TRY(table_use(app, table, "value", false, column));
  return *column == NO_COLUMN ? table_use(app, table, name, false, column) : INV_SUCCESS;
}

// A role that no header names falls to the first free column, if that leaves no doubt.
static InvStatus use_remaining(App *app, Table *table, const char *role, int expected,
                               int *column) {
  if (*column != NO_COLUMN) return INV_SUCCESS;
  if (count_unused(table, column) != expected) return table_use(app, table, role, true, column);
  table->columns[*column].used = true;
  return INV_SUCCESS;
}

static InvStatus use_curve_columns(App *app, Table *table, const char *name, int *x, int *y) {
  TRY(use_named_values(app, table, name, y));
  TRY(table_use(app, table, "argument", false, x));
  for (const char *usual = "t time x", *word; *x == NO_COLUMN && (word = words_next(app, &usual));)
    if (table_find(table, word) != *y) TRY(table_use(app, table, word, false, x));
  TRY(use_remaining(app, table, "argument", *y == NO_COLUMN ? 2 : 1, x));
  return use_remaining(app, table, "value", 1, y);
}

static void reverse(double *values, int64_t count) {
  for (int64_t i = 0, j = count - 1; i < j; i++, j--) {
    const double value = values[i];
    values[i] = values[j];
    values[j] = value;
  }
}

static InvStatus put_in_order(App *app, const Table *table, double *x, double *y) {
  const bool descending = x[table->rows - 1] < x[0];
  for (int64_t i = 1; i < table->rows; i++)
    if (descending ? x[i] >= x[i - 1] : x[i] <= x[i - 1])
      return BAD_LINE(app, table, table->lines[i],
                      "%g follows %g, but the arguments must be in order, without repeats", x[i],
                      x[i - 1]);
  if (descending) reverse(x, table->rows), reverse(y, table->rows);
  return INV_SUCCESS;
}

static InvStatus read_curve(Case *problem, const Node *node) {
  App *app = problem->app;
  const char *interpolation = NULL, *outside = NULL;
  TRY(read_keys(app, node, "file", "interpolation outside " TABLE_KEYS));
  TRY(read_choice(app, node_get(node, "interpolation"), "step linear cubic", &interpolation));
  TRY(read_choice(app, node_get(node, "outside"), "hold error", &outside));
  Table table;
  int argument = NO_COLUMN, value = NO_COLUMN;
  double *x = NULL, *y = NULL;
  TRY(read_table_of(problem, node, "", &table));
  TRY(use_curve_columns(app, &table, node->key, &argument, &value));
  TRY(table_drop_incomplete(app, &table));
  TRY(table_numbers(app, &table, argument, &x));
  TRY(table_numbers(app, &table, value, &y));
  TRY(put_in_order(app, &table, x, y));
  table_print_ignored(app, &table);
  return node_blame_library(
      app, node,
      inv_pde_add_table(problem->pde, node->key, table.rows, x, y, interpolation, outside));
}

static InvStatus read_grid(Case *problem, const Node *node) {
  App *app = problem->app;
  const int dimension = problem->dimension;
  const char *interpolation = NULL;
  TRY(read_keys(app, node, "file", "interpolation " TABLE_KEYS));
  TRY(read_choice(app, node_get(node, "interpolation"), "linear nearest", &interpolation));
  Table table;
  int value = NO_COLUMN;
  TRY(read_table_of(problem, node, dimension == 2 ? "x y" : "x y z", &table));
  TRY(use_named_values(app, &table, node->key, &value));
  TRY(use_remaining(app, &table, "value", 1, &value));
  TRY(table_drop_incomplete(app, &table));
  double *values = NULL, *points = NEW(app, double, table.rows *dimension);
  TRY(table_numbers(app, &table, value, &values));
  for (int d = 0; d < dimension; d++) {
    const int column = table_find(&table, app_format(app, "%c", "xyz"[d]));
    for (int64_t row = 0; row < table.rows; row++)
      TRY(table_number(app, &table, row, column, &points[(row * dimension) + d]));
  }
  table_print_ignored(app, &table);
  return node_blame_library(
      app, node,
      inv_pde_add_grid_field(problem->pde, node->key, table.rows, points, values, interpolation));
}

static InvStatus read_known_field(Case *problem, const Node *node) {
  App *app = problem->app;
  const Node *source = NULL;
  TRY(read_keys(app, node, "", "file regions mesh_data interpolation " TABLE_KEYS));
  TRY(read_one_of(app, node, "file regions mesh_data", &source));
  if (!strcmp(source->key, "file")) return read_grid(problem, node);
  TRY(read_keys(app, node, source->key, ""));
  if (!strcmp(source->key, "mesh_data")) {
    const char *data = NULL;
    TRY(read_text(app, source, &data));
    return node_blame_library(app, source, inv_pde_add_mesh_field(problem->pde, node->key, data));
  }
  const int count = count_regions(problem->mesh);
  double *values = NEW(app, double, count);
  TRY(read_by_region(problem, source, false, values));
  return node_blame_library(app, source,
                            inv_pde_add_region_field(problem->pde, node->key, count, values));
}

static InvStatus read_each(Case *problem, const char *key,
                           InvStatus (*read_one)(Case *, const Node *)) {
  const Node *section = node_get(problem->root, key);
  TRY(read_map(problem->app, section));
  for (EACH(node, section)) {
    TRY(read_one(problem, node));
    declare_name(problem, node->key);
  }
  return INV_SUCCESS;
}

InvStatus read_curves(Case *problem) {
  return read_each(problem, "tables", read_curve);
}

InvStatus read_known_fields(Case *problem) {
  return read_each(problem, "fields", read_known_field);
}
