// Clusters are read from files, or drawn from the rows.
#pragma once
#include "host/mahout/measure.hpp"
#include "host/mahout/points.hpp"
#include "host/mahout/writables.hpp"

namespace tessera::mahout {

/// Returns the file itself, or those of a folder that are named part-*.
std::vector<std::filesystem::path> cluster_files(const std::filesystem::path& path);

/// The clusters come in the order of the files' names. Throws `input_error` if there are none.
std::vector<cluster> read_clusters(const std::filesystem::path& path);

/// Clusters that a run can start from: Klusters of one known measure, finite, and of `dimension`.
std::vector<cluster> read_initial_clusters(const std::filesystem::path& path, index_t dimension);

struct seeds {
  std::vector<std::string> keys;  ///< those of the rows, as text
  std::vector<cluster> clusters;  ///< each has its row's number as id, and has observed that row
};

seeds draw_seeds(const points& input, std::int32_t k, std::int64_t random_seed, measure distance);

matrix centers_of(const std::vector<cluster>& clusters);

}  // namespace tessera::mahout
