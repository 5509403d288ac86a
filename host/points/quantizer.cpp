#include "host/points/quantizer.hpp"

#include <algorithm>
#include <span>

#include "host/points/download.hpp"

namespace tessera {
namespace {

/// A point this many times farther out than the median one is an outlier.
constexpr double outlier_distance = 32;
/// The ball reaches this much farther than the sample does.
constexpr double headroom = 1.4;

/// Groups lie far apart if a frame for each is this much smaller than one for all.
constexpr double far_apart = 16;
/// More groups are not worth it if they shrink the frames by less than this.
constexpr double worth_splitting = 4;

double median(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

struct sample {
  std::vector<double> values;
  int count;
  int pitch;

  const double* operator[](int point) const { return &values[index_t{point} * pitch]; }

  /// Steers only the speed, so it does without the reference's fma, which is a call in portable host code.
  double squared_distance(int point, const double* to) const {
    double sums[kernels::partial_sums] = {};
    for (int j = 0; j < pitch; j += kernels::partial_sums)
      for (int s = 0; s < kernels::partial_sums; ++s)
        sums[s] += ((*this)[point][j + s] - to[j + s]) * ((*this)[point][j + s] - to[j + s]);
    return kernels::fold<kernels::partial_sums>(sums);
  }
};

/// One row at random from each of equal stretches, so that neither sorted nor periodic data misleads.
sample take_sample(const job& work, const kernels::point_rows& rows, int most) {
  const int count = std::min(rows.count, most);
  std::vector<index_t> wanted(count);
  for (int i = 0; i < count; ++i)
    wanted[i] = rows.first + index_t{rows.count} * i / count +
                static_cast<index_t>(kernels::random_stream{}.bits(i) % (rows.count / count));
  const buffer values = work.queue.zeros<double>(kernels::point_panels::size_for(count, rows.columns));
  const kernels::point_panels panels{values.as<double>(), rows.columns};
  work.backend.gather(work.queue, rows, work.queue.upload(wanted).as<index_t>(), 0, count, panels);
  return {download_points(work.queue, panels, count), count, kernels::pitch_of(rows.columns)};
}

/// Rough, but no outlier moves it.
std::vector<double> median_of_a_few(const sample& points) {
  std::vector<double> result(points.pitch);
  std::vector<double> column(std::min(points.count, 9));
  for (int j = 0; j < points.pitch; ++j) {
    for (int i = 0; i < std::ssize(column); ++i)
      column[i] = points[i * points.count / static_cast<int>(column.size())][j];
    result[j] = median(column);
  }
  return result;
}

std::vector<int> without_outliers(const sample& points, const std::vector<double>& middle) {
  std::vector<double> distances(points.count);
  for (int i = 0; i < points.count; ++i) distances[i] = points.squared_distance(i, middle.data());
  std::vector<double> apart = distances;
  std::erase(apart, 0);
  const double reach = apart.empty() ? 0 : outlier_distance * outlier_distance * median(apart);
  std::vector<int> kept;
  for (int i = 0; i < points.count; ++i)
    if (distances[i] <= reach) kept.push_back(i);
  return kept;
}

}  // namespace

quantizer_choice choose_quantizer(const job& work, const kernels::point_rows& rows) {
  const sample points =
      take_sample(work, rows, std::clamp((1 << 16) / rows.columns, 16, std::clamp(rows.count / 16, 64, 512)));
  const std::vector<int> typical = without_outliers(points, median_of_a_few(points));

  std::vector<double> middle(points.pitch);
  for (const int i : typical)
    std::transform(middle.begin(), middle.end(), points[i], middle.begin(), std::plus());
  for (double& sum : middle) sum /= static_cast<double>(typical.size());

  double farthest = 0;
  for (const int i : typical) farthest = std::max(farthest, points.squared_distance(i, middle.data()));
  const double scale = farthest > 0 ? kernels::screen_radius / (headroom * std::sqrt(farthest)) : 1;
  return {std::move(middle), std::min(scale, kernels::quantizer::max_scale)};
}

// Farthest first: each landmark is the point of the sample that lies farthest from the earlier ones.
std::vector<double> find_landmarks(const job& work, const kernels::point_rows& rows, int most) {
  const sample points = take_sample(work, rows, std::max(8 * most, 256));
  std::vector<double> landmarks;
  std::vector<double> nearest(points.count, HUGE_VAL);
  std::vector<double> radii;  // squared, after each landmark
  for (int next = 0; std::ssize(radii) < most;) {
    landmarks.insert(landmarks.end(), points[next], points[next] + points.pitch);
    for (int i = 0; i < points.count; ++i)
      nearest[i] = std::min(nearest[i], points.squared_distance(i, points[next]));
    next = static_cast<int>(std::ranges::max_element(nearest) - nearest.begin());
    if (nearest[next] == 0) break;
    radii.push_back(nearest[next]);
  }
  if (radii.empty()) return {};

  const auto enough = std::ranges::find_if(
      radii, [&](double radius) { return radius <= worth_splitting * worth_splitting * radii.back(); });
  if (*enough * far_apart * far_apart > radii.front()) return {};
  landmarks.resize((enough - radii.begin() + 1) * points.pitch);
  return landmarks;
}

}  // namespace tessera
