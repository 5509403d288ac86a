// Lanczos' method needs only products with the rows, so thousands of columns make no covariance matrix.
#include "host/apps/plot/principal.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

namespace tessera::plot {
namespace {

using vector = std::vector<double>;
using product = std::function<vector(const vector&)>;

constexpr std::size_t lanczos_steps = 24;

double dot(const vector& a, const vector& b) {
  constexpr std::size_t lanes = 8;
  std::array<double, lanes> sums{};
  std::size_t i = 0;
  for (; i + lanes <= a.size(); i += lanes)
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  double sum = 0;
  for (; i < a.size(); ++i) sum += a[i] * b[i];
  for (const double part : sums) sum += part;
  return sum;
}

void add_times(vector& to, double factor, const vector& from) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

/// Makes `v` a unit vector at right angles to `others`. Returns false if only rounding was left of it.
bool orthonormalize(vector& v, std::span<const vector> others) {
  const double before = dot(v, v);
  for (int pass = 0; pass < 2; ++pass)
    for (const vector& other : others) add_times(v, -dot(v, other), other);
  const double after = dot(v, v);
  if (after <= 1e-24 * before) return false;
  for (double& value : v) value /= std::sqrt(after);
  return true;
}

/// Of a small matrix that is symmetric and has no negative eigenvalue: squaring leaves only the largest.
vector leading_eigenvector(std::vector<vector> power) {
  const std::size_t size = power.size();
  for (int squarings = 0; squarings < 30; ++squarings) {
    double total = 0;
    for (const vector& row : power) total += dot(row, row);
    if (total == 0) break;
    std::vector<vector> square(size, vector(size));
    for (std::size_t i = 0; i < size; ++i)
      for (std::size_t j = 0; j < size; ++j) square[i][j] = dot(power[i], power[j]) / total;
    power = std::move(square);
  }
  return *std::ranges::max_element(power, {}, [](const vector& row) { return dot(row, row); });
}

/// The direction of most variance at right angles to `known`; zero if there is none.
vector leading_direction(const product& scatter_times, std::span<const vector> known, std::size_t columns) {
  vector next(columns);
  std::mt19937_64 random(known.size());
  for (double& value : next) value = static_cast<double>(random() >> 11) * 0x1p-53 - 0.5;
  std::vector<vector> basis(known.begin(), known.end());
  std::vector<vector> images;
  while (images.size() < lanczos_steps && orthonormalize(next, basis)) {
    basis.push_back(next);
    next = images.emplace_back(scatter_times(next));
  }
  basis.erase(basis.begin(), basis.begin() + std::ssize(known));

  vector direction(columns);
  if (basis.empty()) return direction;
  std::vector<vector> within(basis.size());
  for (std::size_t i = 0; i < basis.size(); ++i)
    for (const vector& image : images) within[i].push_back(dot(basis[i], image));
  const vector weights = leading_eigenvector(std::move(within));
  for (std::size_t i = 0; i < basis.size(); ++i) add_times(direction, weights[i], basis[i]);
  if (!orthonormalize(direction, known)) return vector(columns);
  if (*std::ranges::max_element(direction, {}, [](double value) { return std::abs(value); }) < 0)
    for (double& value : direction) value = -value;
  return direction;
}

}  // namespace

principal_plane::principal_plane(const matrix& rows) : mean_(rows.columns()) {
  const std::span values = rows.values<double>();
  const std::size_t columns = mean_.size();
  reference_.assign(values.begin(), values.begin() + rows.columns());
  double spread = 0;
  for (std::size_t first = 0; first < values.size(); first += columns)
    for (std::size_t j = 0; j < columns; ++j) {
      mean_[j] += values[first + j] - reference_[j];
      spread = std::max(spread, std::abs(values[first + j] - reference_[j]));
    }
  for (double& sum : mean_) sum /= static_cast<double>(rows.rows());

  std::vector<vector> centered_rows(rows.rows());
  double total = 0;
  for (std::size_t i = 0; i < centered_rows.size(); ++i) {
    centered_rows[i] = deviation(values.subspan(i * columns, columns));
    for (double& value : centered_rows[i]) value /= spread > 0 ? spread : 1;  // squares stay in range
    total += dot(centered_rows[i], centered_rows[i]);
  }
  const product scatter_times = [&](const vector& v) {
    vector image(columns);
    for (const vector& row : centered_rows) add_times(image, dot(row, v), row);
    return image;
  };
  for (std::size_t i = 0; i < directions_.size(); ++i) {
    directions_[i] = leading_direction(scatter_times, std::span(directions_).first(i), columns);
    if (total > 0) explained_[i] = std::max(dot(directions_[i], scatter_times(directions_[i])) / total, 0.0);
  }
}

principal_plane::vector principal_plane::deviation(std::span<const double> row) const {
  vector out(row.size());
  for (std::size_t j = 0; j < row.size(); ++j) out[j] = row[j] - reference_[j] - mean_[j];
  return out;
}

point principal_plane::project(std::span<const double> row) const {
  const vector from_mean = deviation(row);
  return {dot(from_mean, directions_[0]), dot(from_mean, directions_[1])};
}

}  // namespace tessera::plot
