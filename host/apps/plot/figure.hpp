// A model as one SVG: its clusters, its convergence, and the scores of a range of k.
#pragma once
#include <string>
#include <vector>

#include <tessera/kmeans.hpp>

namespace tessera::plot {

/// Some of the rows that were clustered.
struct row_sample {
  matrix rows;  ///< float64, in the input's units
  std::vector<label_t> labels;
  std::vector<std::string> names;  ///< of the columns, in any bytes
};

/// The rows to draw among so many, ascending: one at random from each of equal stretches.
std::vector<index_t> rows_to_draw(index_t rows, index_t columns);

/// The bytes depend on nothing but the sample and the model's results.
std::string draw_figure(row_sample sample, const kmeans_model& model, method way);

}  // namespace tessera::plot
