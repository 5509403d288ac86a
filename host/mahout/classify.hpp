// The records of clusteredPoints.
#pragma once
#include <tessera/mahout.hpp>

#include "host/mahout/clusters.hpp"

namespace tessera::mahout {

/// Takes a cluster's id and a WeightedPropertyVectorWritable, with the number of the row's file.
using point_sink = std::function<void(index_t part, std::int32_t id, std::string_view value)>;

/// Labels every row, in the order of the input. The sequential method weighs each row by its membership in
/// its cluster, and names it by its key even if it has a name.
void classify(points& input, const std::vector<cluster>& clusters, measure distance,
              const job_options& options, const execution& how, const point_sink& take);

}  // namespace tessera::mahout
