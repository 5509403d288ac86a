#include "host/apps/plot/figure.hpp"

#include <algorithm>
#include <random>

#include "host/apps/plot/panel.hpp"
#include "host/runtime/format.hpp"

namespace tessera::plot {
namespace {

constexpr index_t most_rows = 4000;
constexpr index_t fewest_rows = 8;
constexpr index_t most_values = 3'200'000;

constexpr double width = 880;
constexpr double first_row_height = 490;
constexpr double second_row_height = 250;
constexpr box scatter_area = {76, 32, 404, 404};
constexpr box convergence_area = {580, 32, 280, 170};
constexpr point legend_corner = {530, 274};
constexpr std::array<box, 3> score_areas = {
    {{76, 520, 204, 166}, {366, 520, 204, 166}, {656, 520, 204, 166}}};

}  // namespace

std::vector<index_t> rows_to_draw(index_t rows, index_t columns) {
  const index_t count = std::min(rows, std::clamp(most_values / columns, fewest_rows, most_rows));
  const auto start = [&](index_t stretch) { return rows / count * stretch + rows % count * stretch / count; };
  std::vector<index_t> chosen(count);
  std::mt19937_64 random(count);  // The standard fixes its sequence.
  for (index_t i = 0; i < count; ++i) chosen[i] = start(i) + random() % (start(i + 1) - start(i));
  return chosen;
}

std::string draw_figure(row_sample sample, const kmeans_model& model, method way) {
  drawing out(width, first_row_height + (model.tried.empty() ? 0 : second_row_height),
              formatted("k-means, k = {}", model.centers.rows()));
  draw_clusters(out, scatter_area, legend_corner, flatten(std::move(sample), model), model.sizes);
  draw_convergence(out, convergence_area, model.errors, way);
  if (!model.tried.empty()) draw_scores(out, score_areas, model.tried, model.centers.rows());
  return std::move(out).finish();
}

}  // namespace tessera::plot
