// The records of clusteredPoints.
#pragma once
#include "host/mahout/clusters.hpp"

namespace tessera::mahout {

struct classify_rules {
  mahout::measure measure;
  /// Rows whose membership in their cluster is lower are left out.
  double outlier_threshold;
  /// Weighs each row by that membership, and names it by its key even if it has a name.
  bool sequential;
};

/// Takes a cluster's id and a WeightedPropertyVectorWritable, with the number of the row's file.
using point_sink = std::function<void(index_t part, std::int32_t id, std::string_view value)>;

/// Labels every row, in the order of the input.
void classify(points& input, const std::vector<cluster>& clusters, const classify_rules& rules,
              const execution& how, const point_sink& take);

}  // namespace tessera::mahout
