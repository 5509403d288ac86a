#include "host/points/center_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "host/runtime/checksum.hpp"

namespace tessera {

void center_matrix::append(std::span<const double> row) {
  values_.append_range(row);
  values_.resize(values_.size() + pitch() - columns_);
}

void center_matrix::repeat_up_to(int count) {
  const std::size_t distinct = values_.size();
  resize(count);
  for (std::size_t i = distinct; i < values_.size(); ++i) values_[i] = values_[i - distinct];
}

matrix center_matrix::to_matrix(dtype type) const {
  matrix result(type, rows(), columns_);
  const auto copy_to = [&](auto out) {
    for (index_t row = 0; row < result.rows(); ++row) std::ranges::copy((*this)[row], &out[row * columns_]);
  };
  if (type == dtype::float32)
    copy_to(result.values<float>());
  else
    copy_to(result.values<double>());
  return result;
}

bool center_matrix::is_well_formed() const {
  for (index_t i = 0; i < std::ssize(values_); ++i)
    if (i % pitch() < columns_ ? !std::isfinite(values_[i]) : values_[i] != 0) return false;
  return true;
}

std::uint64_t center_matrix::checksum() const { return tessera::checksum(values_.data(), bytes().size()); }

}  // namespace tessera
