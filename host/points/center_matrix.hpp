#pragma once
#include <span>
#include <vector>

#include <tessera/matrix.hpp>

#include "kernels/common/kmeans/views.hpp"

namespace tessera {

constexpr dtype center_type_for(dtype points) { return points == dtype::float64 ? points : dtype::float32; }

/// Centers, or points that may become centers, as float64 on the host. The kernels want each row padded with
/// zeros, and no other host code knows of that.
class center_matrix {
 public:
  center_matrix() = default;
  center_matrix(index_t rows, int columns) : columns_(columns), values_(rows * pitch()) {}

  /// What so many rows take, here or on a device.
  static constexpr index_t bytes_for(index_t rows, int columns) {
    return rows * kernels::pitch_of(columns) * 8;
  }

  int rows() const { return empty() ? 0 : static_cast<int>(std::ssize(values_) / pitch()); }
  int columns() const { return columns_; }
  bool empty() const { return values_.empty(); }

  std::span<double> operator[](index_t row) { return std::span(values_).subspan(row * pitch(), columns_); }
  std::span<const double> operator[](index_t row) const {
    return std::span(values_).subspan(row * pitch(), columns_);
  }

  /// New rows are zero.
  void resize(index_t rows) { values_.resize(rows * pitch()); }
  void append(std::span<const double> row);
  void append(const center_matrix& more) { values_.append_range(more.values_); }
  /// Repeats the rows until there are `count`.
  void repeat_up_to(int count);

  /// `type` is float32 or float64.
  matrix to_matrix(dtype type) const;
  std::uint64_t checksum() const;

  /// The layout of a `center_table`, for copies to and from a device or a checkpoint.
  std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(values_)); }
  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(values_)); }
  /// Whether bytes that came from outside are finite values and zero padding.
  bool is_well_formed() const;
  /// For the CPU's kernels.
  kernels::center_table table(kernels::formula formula = kernels::formula::squares) {
    return {values_.data(), rows(), columns_, formula};
  }

 private:
  index_t pitch() const { return kernels::pitch_of(columns_); }

  int columns_ = 0;
  std::vector<double> values_;
};

}  // namespace tessera
