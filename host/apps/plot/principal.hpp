// The plane of the first two principal components, by plain arithmetic in a fixed order.
#pragma once
#include <array>
#include <span>
#include <vector>

#include <tessera/matrix.hpp>

#include "host/apps/plot/svg.hpp"

namespace tessera::plot {

class principal_plane {
 public:
  /// `rows` is float64, and has at least one row.
  explicit principal_plane(const matrix& rows);

  /// The share of the rows' variance along each component; 0 if they do not vary.
  const std::array<double, 2>& explained() const { return explained_; }
  point project(std::span<const double> row) const;

 private:
  using vector = std::vector<double>;

  vector deviation(std::span<const double> row) const;

  // The mean is kept relative to a row, so that a large constant column cancels exactly.
  vector reference_;
  vector mean_;

  std::array<vector, 2> directions_;
  std::array<double, 2> explained_{};
};

}  // namespace tessera::plot
