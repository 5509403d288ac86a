#include "host/apps/plot/flatten.hpp"

#include <numeric>

#include "host/apps/plot/principal.hpp"
#include "host/runtime/format.hpp"

namespace tessera::plot {
namespace {

using row = std::span<const double>;

/// Two columns whose spreads differ by more than this each get a scale of their own.
constexpr double most_unequal = 3;

void standardize(matrix& rows, const column_scaling& scaling) {
  const std::span values = rows.values<double>();
  for (std::size_t i = 0, j = 0; i < values.size(); ++i, j = i % scaling.means.size())
    values[i] = (values[i] - scaling.means[j]) / scaling.deviations[j];
}

void normalize(matrix& rows) {
  for (index_t i = 0; i < rows.rows(); ++i) {
    const std::span values = rows.values<double>().subspan(i * rows.columns(), rows.columns());
    const double length = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
    for (double& value : values) value /= length > 0 ? length : 1;
  }
}

template <class Project>
std::vector<point> project_all(const matrix& rows, Project project) {
  std::vector<point> places;
  std::vector<double> values(rows.columns());
  for (index_t i = 0; i < rows.rows(); ++i) {
    for (index_t j = 0; j < rows.columns(); ++j) values[j] = rows(i, j);
    places.push_back(project(values));
  }
  return places;
}

void measure(flat_view& view) {
  for (const std::vector<point>* points : {&view.rows, &view.centers})
    for (const point at : *points) {
      view.x.values.include(at.x);
      view.y.values.include(at.y);
    }
}

void share_scale(flat_view& view) {
  view.x.least_span = view.y.least_span = std::max(view.x.values.span(), view.y.values.span());
}

/// Each row lies on those of its bin before it, and the centers above them all.
void pile_up(flat_view& view) {
  const extent range = view.x.values;
  const int bins = std::max(static_cast<int>(1.5 * std::sqrt(view.rows.size())), 12);
  std::vector<double> heights(bins);
  for (point& at : view.rows)
    at.y = ++heights[range.span() > 0
                         ? std::min(static_cast<int>((at.x - range.low) / range.span() * bins), bins - 1)
                         : 0];
  for (point& center : view.centers) center.y = 1.08 * std::ranges::max(heights);
  view.y.name = formatted("rows drawn, piled up in {} bins", bins);
  view.y.counts = true;
  measure(view);
}

flat_view on_columns(const row_sample& sample, const matrix& centers) {
  const bool single = centers.columns() == 1;
  const auto place = [&](row values) { return point{values[0], single ? 0 : values[1]}; };
  flat_view view = {project_all(sample.rows, place),
                    sample.labels,
                    project_all(centers, place),
                    {escape(sample.names.front())},
                    {escape(sample.names.back())}};
  measure(view);
  const double narrower = std::min(view.x.values.span(), view.y.values.span());
  if (single)
    pile_up(view);
  else if (std::max(view.x.values.span(), view.y.values.span()) <= most_unequal * narrower)
    share_scale(view);
  return view;
}

flat_view on_components(const row_sample& sample, const matrix& centers) {
  const principal_plane plane(sample.rows);
  const auto place = [&](row values) { return plane.project(values); };
  const auto name = [&](int i) {
    return formatted("principal component {}, {:.1f}% of the variance", i + 1, 100 * plane.explained()[i]);
  };
  flat_view view = {
      project_all(sample.rows, place), sample.labels, project_all(centers, place), {name(0)}, {name(1)}};
  measure(view);
  share_scale(view);
  return view;
}

}  // namespace

flat_view flatten(row_sample sample, const kmeans_model& model) {
  const bool wide = model.centers.columns() > 2;
  const bool spherical = model.metric == metric::cosine;
  if (!wide && !spherical) return on_columns(sample, in_input_units(model.centers, model.scaling));

  const bool scaled = !model.scaling.means.empty();
  if (scaled) standardize(sample.rows, model.scaling);
  if (spherical) normalize(sample.rows);
  flat_view view = (wide ? on_components : on_columns)(sample, model.centers);
  view.remark = formatted("{}{}", scaled ? ", standardized" : "", spherical ? ", at unit length" : "");
  return view;
}

}  // namespace tessera::plot
