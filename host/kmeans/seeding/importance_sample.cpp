#include "host/kmeans/seeding/importance_sample.hpp"

#include "host/kmeans/seeding/greedy.hpp"
#include "host/kmeans/seeding/parallel.hpp"

namespace tessera {
namespace {

enum stream_name : std::uint64_t { sampling_stream, rough_stream };

center_matrix rough_seeds(dataset& data, int k, kernels::random_stream random) {
  constexpr int trials = 2;
  sample_set few(data, sample_by_weight(data, random.branch(sampling_stream), rough_rows(k)),
                 most_candidates(k));
  if (greedy_is_quick(few.rows(), data.shape().columns, k))
    return choose_greedily(few, k, trials, random.branch(rough_stream), /*are_final=*/false);
  return oversample(few.data(), k, random.branch(rough_stream)).centers;
}

}  // namespace

row_sample importance_sample(dataset& data, index_t size, int rough_k, kernels::random_stream random) {
  if (size >= data.shape().rows) return sample_by_weight(data, random.branch(sampling_stream), size + 1);
  clustering rough(data, rough_seeds(data, rough_k, random), dtype::float64, summing::weights);
  rough.assign();
  return sample_by_distance(rough, random.branch(sampling_stream), size / 4 * 3, true);
}

}  // namespace tessera
