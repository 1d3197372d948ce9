// The chains' traces and diagnostics.
#include <math.h>

#include "report/sections.h"

enum { MOST_CHAINS = 4, MOST_DRAWS = 300 };

static void draw_trace(Text *page, const Draws *draws, int64_t quantity) {
  const int64_t chains = draws->chains < MOST_CHAINS ? draws->chains : MOST_CHAINS;
  const double *values = draws->values + quantity;
  Axis y = axis_linear("value");
  for (int64_t i = 0; i < chains * draws->rows; i++) axis_include(&y, values[i * draws->width]);
  const Axis x = {"sample", 0, draws->thinning * (double)draws->rows, .counts = true};
  Plot plot = plot_begin(page, draws->names[quantity], x, y);
  for (int chain = 0; chain < chains; chain++) {
    plot_path(&plot, app_format(page->app, "line thin c%d", chain),
              app_format(page->app, "chain %d", chain + 1));
    for (int64_t row = 0; row < draws->rows; row += draws->rows / MOST_DRAWS + 1)
      plot_line_to(&plot, draws->thinning * (double)(row + 1),
                   values[(chain * draws->rows + row) * draws->width]);
  }
  plot_end(&plot, NULL);
}

// The quantities that are shown: the worst R-hat first.
static int choose_worst(const Draws *draws, bool *chosen, int64_t worst[MOST_ROWS]) {
  int count = 0;
  for (; count < MOST_ROWS && count < draws->width; count++) {
    int64_t next = -1;
    for (int64_t i = 0; i < draws->width; i++)
      if (!chosen[i] && (next < 0 || draws->rhat[i] > draws->rhat[next])) next = i;
    chosen[worst[count] = next] = true;
  }
  return count;
}

void write_chains(Text *page, const Run *run) {
  static const char *const HEADERS[] = {"Quantity", "R-hat", "Effective samples"};
  const Draws *draws = &run->draws;
  const cJSON *mcmc = json_get(run->summary, "mcmc");
  if (!draws->rows) return;
  int64_t worst[MOST_ROWS];
  const int count = choose_worst(draws, NEW(page->app, bool, draws->width), worst);
  html_begin_section(page, "chains", "Markov chains");
  html_element(
      page, "p",
      "%.0f samples in each of %.0f chains after a burn-in of %.0f, with %.1f%% of the "
      "proposals accepted. Chains that have mixed overlap without a drift, and their R-hat "
      "is near 1. The worst come first.",
      number_at(mcmc, "samples"), number_at(mcmc, "chains"), number_at(mcmc, "burn_in"),
      100 * number_at(mcmc, "acceptance"));
  Listing listing = listing_create(page->app, HEADERS, COUNT_OF(HEADERS));
  plot_begin_row(page);
  for (int i = 0; i < count; i++) {
    if (i < MOST_FIGURES) draw_trace(page, draws, worst[i]);
    listing_add(&listing, draws->names[worst[i]],
                (double[]){draws->rhat[worst[i]], round(draws->ess[worst[i]])});
  }
  plot_end_row(page);
  listing.row_count = draws->width;
  listing_write(&listing, page);
  html_end_section(page);
}
