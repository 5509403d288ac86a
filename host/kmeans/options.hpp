#pragma once
#include <tessera/kmeans.hpp>

namespace tessera {

inline bool has_initial_centers(const kmeans_options& options) {
  return options.initial_centers.rows() > 0 || options.initial_centers.columns() > 0;
}

/// Checks the options against the rows of a job. Returns k, which initial centers may imply.
int checked_k(const kmeans_options& options, index_t rows, index_t columns);

}  // namespace tessera
