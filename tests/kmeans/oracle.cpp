#include "tests/kmeans/oracle.hpp"

#include <cmath>
#include <numeric>

namespace tessera::oracle {
namespace {

#ifdef __SIZEOF_FLOAT128__
using quad = __float128;
#else
using quad = long double;
#endif

using point = std::vector<double>;

template <class Step>
double folded(const point& a, const point& b, Step step) {
  double s[8] = {};
  for (std::size_t j = 0; j < a.size(); ++j) s[j % 8] = step(s[j % 8], a[j], b[j]);
  return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

double dot(const point& a, const point& b) {
  return folded(a, b, [](double s, double x, double c) { return std::fma(x, c, s); });
}

double one_minus(double product, double whole) {
  return std::max(whole, product) == 0 ? 0 : 1 - product / std::max(whole, product);
}

double distance(const point& a, const point& b, metric measure) {
  switch (measure) {
    case metric::manhattan:
      return folded(a, b, [](double s, double x, double c) { return s + std::abs(x - c); });
    case metric::minkowski:
      return folded(
          a, b, [](double s, double x, double c) { return std::fma((x - c) * (x - c), std::abs(x - c), s); });
    case metric::chebyshev:
      return std::inner_product(
          a.begin(), a.end(), b.begin(), 0.0, [](double s, double d) { return std::max(s, std::abs(d)); },
          std::minus());
    case metric::tanimoto: return one_minus(dot(a, b), dot(a, a) + dot(b, b) - dot(a, b));
    case metric::mahout_cosine: return one_minus(dot(a, b), std::sqrt(dot(a, a)) * std::sqrt(dot(b, b)));
    default: return folded(a, b, [](double s, double x, double c) { return std::fma(x - c, x - c, s); });
  }
}

point point_at(const matrix& rows, index_t row, metric measure) {
  point x(rows.columns());
  for (index_t j = 0; j < rows.columns(); ++j) x[j] = rows(row, j);
  const double norm = measure == metric::cosine ? std::sqrt(dot(x, x)) : 1;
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
      if (const double d = distance(x, targets[c], measure); d < result.distances[i]) {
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
