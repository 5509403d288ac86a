#include "host/kmeans/assign/quantizer.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "host/points/download.hpp"

namespace tessera {
namespace {

/// A point this many times farther out than the median one is an outlier.
constexpr double outlier_distance = 32;
/// The ball reaches this much farther than the sample does.
constexpr double headroom = 1.4;

/// Groups lie far apart if a quantizer for each has a range this much smaller than one for all.
constexpr double far_apart = 16;
/// More groups are not worth it if they shrink the ranges by less than this.
constexpr double worth_splitting = 4;

double median(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// It steers only the speed, so it does without the reference's fma, which is a call in portable host code.
double rough_distance(std::span<const double> a, std::span<const double> b) {
  constexpr std::size_t lanes = 8;
  double sums[lanes] = {};
  std::size_t j = 0;
  for (; j + lanes <= a.size(); j += lanes)
    for (std::size_t s = 0; s < lanes; ++s) sums[s] += (a[j + s] - b[j + s]) * (a[j + s] - b[j + s]);
  for (std::size_t s = 0; j + s < a.size(); ++s) sums[s] += (a[j + s] - b[j + s]) * (a[j + s] - b[j + s]);
  return std::accumulate(sums, sums + lanes, 0.0);
}

/// One row at random from each of equal stretches, so that neither sorted nor periodic data misleads.
center_matrix take_sample(const job& work, const kernels::point_rows& rows, int most) {
  const int count = std::min(rows.count, most);
  std::vector<index_t> wanted(count);
  for (int i = 0; i < count; ++i)
    wanted[i] = rows.first + index_t{rows.count} * i / count +
                static_cast<index_t>(kernels::random_stream{}.bits(i) % (rows.count / count));
  const buffer values = work.queue.zeros<double>(kernels::point_panels::size_for(count, rows.columns));
  const kernels::point_panels panels{values.as<double>(), rows.columns};
  work.backend.gather(work.queue, rows, work.queue.upload(wanted).as<index_t>(), 0, count, panels);
  return download_points(work.queue, panels, count);
}

/// This estimate is rough, but no outlier moves it.
std::vector<double> median_of_a_few(const center_matrix& points) {
  std::vector<double> result(points.columns());
  std::vector<double> column(std::min(points.rows(), 9));
  for (int j = 0; j < points.columns(); ++j) {
    for (int i = 0; i < std::ssize(column); ++i)
      column[i] = points[i * points.rows() / static_cast<int>(column.size())][j];
    result[j] = median(column);
  }
  return result;
}

std::vector<int> without_outliers(const center_matrix& points, const std::vector<double>& middle) {
  std::vector<double> distances(points.rows());
  for (int i = 0; i < points.rows(); ++i) distances[i] = rough_distance(points[i], middle);
  std::vector<double> apart = distances;
  std::erase(apart, 0);
  const double reach = apart.empty() ? 0 : outlier_distance * outlier_distance * median(apart);
  std::vector<int> kept;
  for (int i = 0; i < points.rows(); ++i)
    if (distances[i] <= reach) kept.push_back(i);
  return kept;
}

}  // namespace

quantizer_choice choose_quantizer(const job& work, const kernels::point_rows& rows) {
  const center_matrix points =
      take_sample(work, rows, std::clamp((1 << 16) / rows.columns, 16, std::clamp(rows.count / 16, 64, 512)));
  const std::vector<int> typical = without_outliers(points, median_of_a_few(points));

  center_matrix offset(1, rows.columns);
  const std::span<double> middle = offset[0];
  for (const int i : typical) std::ranges::transform(middle, points[i], middle.begin(), std::plus());
  for (double& sum : middle) sum /= static_cast<double>(typical.size());

  double farthest = 0;
  for (const int i : typical) farthest = std::max(farthest, rough_distance(points[i], middle));
  const double scale = farthest > 0 ? kernels::screen_radius / (headroom * std::sqrt(farthest)) : 1;
  return {std::move(offset), std::min(scale, kernels::quantizer::max_scale)};
}

// Farthest-first traversal (Gonzalez, 1985): each landmark is the point farthest from the earlier ones.
center_matrix find_landmarks(const job& work, const kernels::point_rows& rows, int most) {
  const center_matrix points = take_sample(work, rows, std::max(8 * most, 256));
  center_matrix landmarks(0, rows.columns);
  std::vector<double> nearest(points.rows(), HUGE_VAL);
  std::vector<double> radii;  // squared, after each landmark
  for (int next = 0; std::ssize(radii) < most;) {
    landmarks.append(points[next]);
    for (int i = 0; i < points.rows(); ++i)
      nearest[i] = std::min(nearest[i], rough_distance(points[i], points[next]));
    next = static_cast<int>(std::ranges::max_element(nearest) - nearest.begin());
    if (nearest[next] == 0) break;
    radii.push_back(nearest[next]);
  }
  if (radii.empty()) return {};

  const auto enough = std::ranges::find_if(
      radii, [&](double radius) { return radius <= worth_splitting * worth_splitting * radii.back(); });
  if (*enough * far_apart * far_apart > radii.front()) return {};
  landmarks.resize(enough - radii.begin() + 1);
  return landmarks;
}

}  // namespace tessera
