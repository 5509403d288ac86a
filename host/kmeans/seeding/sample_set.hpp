#pragma once
#include "host/kmeans/seeding/sampling.hpp"
#include "host/runtime/spill_store.hpp"

namespace tessera {

/// A weighted sample of a job's rows, as a dataset of its own. Every rank holds all of it, and works on it
/// alike, with no communication. If the budget has no room for it, it is streamed from disk.
class sample_set final : private row_source {
 public:
  /// `most_centers` is the most that it will be labelled by. Every metric but cosine becomes Euclidean.
  sample_set(dataset& whole, const row_sample& chosen, int most_centers);

  /// Adds what a sample of about so many rows needs, and what more it would like.
  static void plan_for(const job_shape& shape, index_t rows, workload& load);

  dataset& data() { return *data_; }
  int rows() const { return static_cast<int>(shape_.rows); }
  double weight(int row) const { return weights_.empty() ? 1 : weights_[row]; }

 private:
  source_shape shape() const override { return shape_; }
  void read(index_t first, index_t count, void* points, double* weights) override;
  std::optional<row_batch> in_memory() const override;

  std::vector<double> weights_;
  source_shape shape_;
  buffer points_;
  std::optional<spill_store> spilled_;
  alone ranks_;
  std::optional<job> job_;
  std::optional<dataset> data_;
};

/// Moves the rows at `places` in a batch to consecutive rows from `to` on.
inline kernels::row_moves picking(const kernels::point_rows& rows, const int* places, int count, void* to) {
  const auto element = static_cast<int>(size_of(rows.type));
  return {rows.data, rows.stride * element, places, to, nullptr, rows.columns * element, count};
}

/// Ascending rows of any ranks, as they are stored, on the host.
matrix host_copy_of_rows(dataset& data, std::span<const kernels::sampled_row> chosen);

/// Weights in proportion to the sample's, or none if they are all equal.
std::vector<double> unequal_weights(const row_sample& chosen);

}  // namespace tessera
