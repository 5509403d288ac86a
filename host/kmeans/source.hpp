// The seam between the k-means loop and its rows.
#pragma once
#include <algorithm>
#include <span>

#include <tessera/matrix.hpp>

namespace tessera {

/// Kernels number the rows of a batch with an int, and some of their scratch memory grows with it.
inline constexpr index_t max_batch_rows = index_t{1} << 26;

/// Rows in host or device memory.
struct row_batch {
  matrix_view points;
  const double* weights = nullptr;
};

/// One rank's rows.
class row_source {
 public:
  struct shape {
    dtype type;
    index_t rows;
    index_t columns;
    bool weighted;
  };

  virtual ~row_source() = default;
  virtual shape describe() const = 0;

  /// The most rows that `read` is asked for at once.
  virtual index_t batch_rows() const { return max_batch_rows; }
  virtual row_batch read(index_t first, index_t count) = 0;
};

class memory_source final : public row_source {
 public:
  explicit memory_source(matrix_view points, std::span<const double> weights = {},
                         index_t batch_rows = max_batch_rows)
      : points_(points), weights_(weights), batch_rows_(batch_rows) {}

  shape describe() const override {
    return {points_.type(), points_.rows(), points_.columns(), !weights_.empty()};
  }
  index_t batch_rows() const override { return batch_rows_; }
  row_batch read(index_t first, index_t count) override {
    return {points_.slice(first, count), weights_.empty() ? nullptr : weights_.data() + first};
  }

 private:
  matrix_view points_;
  std::span<const double> weights_;
  index_t batch_rows_;
};

}  // namespace tessera
