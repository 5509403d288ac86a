// Brute-force k-means from the formulas in docs/numerics.md. It shares no code with the library.
#pragma once
#include <vector>

#include <tessera/tessera.hpp>

namespace tessera::oracle {

struct labelling {
  std::vector<label_t> labels;
  std::vector<double> distances;
};

labelling label(const matrix& points, const matrix& centers, metric measure = metric::euclidean);

/// The weighted mean of each cluster, summed in 113 bits and rounded once to `type`. Row after row.
std::vector<double> means(const matrix& points, const std::vector<label_t>& labels, index_t k,
                          const std::vector<double>& weights, dtype type);

}  // namespace tessera::oracle
