#include "tests/kmeans/oracle.hpp"

#include <cmath>

namespace tessera::oracle {
namespace {

#ifdef __SIZEOF_FLOAT128__
using quad = __float128;
#else
using quad = long double;
#endif

using point = std::vector<double>;

double squared_distance(const point& a, const point& b) {
  double s[8] = {};
  for (std::size_t j = 0; j < a.size(); ++j) s[j % 8] = std::fma(a[j] - b[j], a[j] - b[j], s[j % 8]);
  return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

point point_at(const matrix& rows, index_t row, metric measure) {
  point x(rows.columns());
  for (index_t j = 0; j < rows.columns(); ++j) x[j] = rows(row, j);
  const double norm = measure == metric::cosine ? std::sqrt(squared_distance(x, point(x.size()))) : 1;
  for (double& value : x) value /= norm;
  return x;
}

}  // namespace

labelling label(const matrix& points, const matrix& centers, metric measure) {
  std::vector<point> targets(centers.rows());
  for (index_t c = 0; c < centers.rows(); ++c) targets[c] = point_at(centers, c, measure);
  labelling result{std::vector<label_t>(points.rows()), std::vector<double>(points.rows(), HUGE_VAL)};
  for (index_t i = 0; i < points.rows(); ++i) {
    const point x = point_at(points, i, measure);
    for (label_t c = 0; c < centers.rows(); ++c)
      if (const double d = squared_distance(x, targets[c]); d < result.distances[i]) {
        result.distances[i] = d;
        result.labels[i] = c;
      }
    if (measure == metric::cosine) result.distances[i] /= 2;
  }
  return result;
}

std::vector<double> means(const matrix& points, const std::vector<label_t>& labels, index_t k,
                          const std::vector<double>& weights, dtype type) {
  const index_t columns = points.columns();
  std::vector<quad> sums(k * columns);
  std::vector<quad> totals(k);
  for (index_t i = 0; i < points.rows(); ++i) {
    const quad weight = weights.empty() ? 1 : weights[i];
    totals[labels[i]] += weight;
    for (index_t j = 0; j < columns; ++j) sums[labels[i] * columns + j] += weight * points(i, j);
  }
  std::vector<double> result(sums.size());
  for (index_t i = 0; i < k * columns; ++i) {
    const quad mean = sums[i] / totals[i / columns];
    result[i] = type == dtype::float32 ? static_cast<float>(mean) : static_cast<double>(mean);
  }
  return result;
}

}  // namespace tessera::oracle
