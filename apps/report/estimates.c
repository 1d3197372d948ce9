// Single numbers with their uncertainty: predictions, zones and constants, and probes.
#include <math.h>

#include "report/sections.h"

static void draw_gaussian(Plot *plot, const char *style, const char *name, double mean,
                          double std) {
  enum { POINTS = 30, REACH = 3 };
  if (!(std > 0)) return;
  plot_path(plot, style, name);
  plot_line_to(plot, mean - REACH * std, 0);
  for (int i = -POINTS; i <= POINTS; i++) {
    const double z = (double)REACH * i / POINTS;
    plot_line_to(plot, mean + z * std, exp(-z * z / 2));
  }
  plot_line_to(plot, mean + REACH * std, 0);
}

static void draw_prediction(Text *page, const cJSON *entry) {
  const double value = number_at(entry, "map"), std = number_at(entry, "linearized_std");
  const double prior_std = number_at(entry, "prior_linearized_std");
  const double reach = 3 * fmax(std, prior_std);
  if (!isfinite(value + std) || std <= 0) return;
  Plot plot =
      plot_begin(page, entry->string, (Axis){"value", .low = value - reach, .high = value + reach},
                 (Axis){"density / its peak", .low = 0, .high = 1});
  draw_gaussian(&plot, "line c1", "the prior's width", value, prior_std);
  draw_gaussian(&plot, "area c0", "posterior", value, std);
  plot_end(&plot, app_format(page->app, "%.6g ± %.3g, linearized at the MAP point.", value, std));
}

static void write_predictions(Text *page, const cJSON *predictions) {
  static const char *const HEADERS[] = {"Prediction",    "At the MAP point", "Prior std",
                                        "Posterior std", "Samples' mean",    "Samples' std",
                                        "Chains' mean",  "Chains' std"};
  Listing listing = listing_create(page->app, HEADERS, COUNT_OF(HEADERS));
  const cJSON *entry = NULL;
  html_begin_section(page, "predictions", "Predictions");
  plot_begin_row(page);
  cJSON_ArrayForEach (entry, predictions) {
    const cJSON *mcmc = json_get(entry, "mcmc");
    if (listing.row_count < MOST_FIGURES) draw_prediction(page, entry);
    listing_add(&listing, entry->string,
                (double[]){number_at(entry, "map"), number_at(entry, "prior_linearized_std"),
                           number_at(entry, "linearized_std"), number_at(entry, "mean"),
                           number_at(entry, "std"), number_at(mcmc, "mean"),
                           number_at(mcmc, "std")});
  }
  plot_end_row(page);
  listing_write(&listing, page);
  html_end_section(page);
}

// An entry of a list, or the number that stands in a list's place.
static double entry_at(const cJSON *object, const char *key, int index) {
  const cJSON *item = json_get(object, key);
  return json_value(cJSON_IsArray(item) ? cJSON_GetArrayItem(item, index) : item);
}

static void add_numbers(Listing *listing, const char *name, const cJSON *entry, int index) {
  const cJSON *mcmc = json_get(entry, "mcmc");
  if (listing->row_count >= MOST_ROWS) index = 0; // counted, but not shown
  listing_add(listing, name,
              (double[]){entry_at(entry, "map", index), entry_at(entry, "prior_std", index),
                         entry_at(entry, "posterior_std", index), entry_at(mcmc, "mean", index),
                         entry_at(mcmc, "std", index)});
}

static void add_zones(Listing *listing, const Case *problem, const cJSON *entry) {
  for (int group = 0, index = 0; group < inv_mesh_group_count(problem->mesh); group++) {
    int dimension = 0, tag = 0;
    const char *region = NULL;
    inv_mesh_get_group(problem->mesh, group, &dimension, &tag, &region, NULL);
    if (dimension != problem->dimension) continue;
    if (!region) region = app_format(problem->app, "region %d", tag);
    add_numbers(listing, app_format(problem->app, "%s in %s", entry->string, region), entry,
                index++);
  }
}

static void add_probe(Listing *listing, const Case *problem, const Probe *probe,
                      const cJSON *entry) {
  Text place = {.app = problem->app};
  for (int d = 0; d < problem->dimension; d++)
    text_add_item(&place, app_format(problem->app, "%.7g", probe->point[d]));
  for (int i = 0; i < problem->parameter_count; i++) {
    const char *name = problem->parameters[i].node->key;
    const cJSON *mcmc = json_get(json_get(entry, "mcmc"), name);
    if (problem->parameters[i].numbers) continue;
    listing_add(listing, app_format(problem->app, "%s at (%s)", name, text_string(&place)),
                (double[]){number_at(json_get(entry, "map"), name),
                           number_at(json_get(entry, "prior_std"), name),
                           number_at(json_get(entry, "posterior_std"), name),
                           number_at(mcmc, "mean"), number_at(mcmc, "std")});
  }
}

void write_estimates(Text *page, const Run *run) {
  static const char *const HEADERS[] = {"Parameter",     "MAP point",    "Prior std",
                                        "Posterior std", "Chains' mean", "Chains' std"};
  const Case *problem = &run->problem;
  const cJSON *predictions = json_get(run->summary, "predict"), *entry = NULL;
  if (cJSON_GetArraySize(predictions)) write_predictions(page, predictions);
  Listing listing = listing_create(page->app, HEADERS, COUNT_OF(HEADERS));
  cJSON_ArrayForEach (entry, json_get(run->summary, "parameters")) {
    if (cJSON_IsArray(json_get(entry, "map")))
      add_zones(&listing, problem, entry);
    else
      add_numbers(&listing, entry->string, entry, 0);
  }
  const Probe *probe = problem->probes;
  cJSON_ArrayForEach (entry, json_get(run->summary, "probes"))
    add_probe(&listing, problem, probe++, entry);
  if (!listing.row_count) return;
  html_begin_section(page, "estimates", "Estimates");
  listing_write(&listing, page);
  html_end_section(page);
}
