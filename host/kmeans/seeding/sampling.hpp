// Weighted samples of a job's rows. They depend on the random stream and the rows' numbers alone.
#pragma once
#include "host/kmeans/clustering.hpp"

namespace tessera {

enum class draws : std::uint8_t { seeding = 1, minibatch, bisecting, silhouette, partial_fit };

inline kernels::random_stream stream_for(std::uint64_t seed, draws purpose) {
  return {kernels::random_stream{seed}.bits(static_cast<std::uint64_t>(purpose))};
}

/// In ascending order of row. Each criterion gives from `count` to about 1.25 times as many rows, or all that
/// it can if there are fewer.
using row_sample = std::vector<kernels::sampled_row>;

row_sample sample_by_weight(dataset& data, kernels::random_stream random, index_t count);

/// The weight from which `sample_by_weight` takes every row. A lighter row's chance is its share of that.
double certain_weight(dataset& data, kernels::random_stream random, index_t count);

/// By weight times the distance to the row's own center; with `also_by_weight`, `sample_by_weight`'s rows
/// too.
row_sample sample_by_distance(clustering& clusters, kernels::random_stream random, index_t count,
                              bool also_by_weight);

/// Points, drawn by weight. They are different rows, if there are enough.
center_matrix random_points(dataset& data, kernels::random_stream random, int count);

/// About `count` points and at most `most`, drawn by weight times the distance to their own center.
center_matrix far_points(clustering& clusters, kernels::random_stream random, int count, int most);

}  // namespace tessera
