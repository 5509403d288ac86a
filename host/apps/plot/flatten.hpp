// Lays rows and centers of any width out in a plane.
#pragma once
#include "host/apps/plot/axis.hpp"
#include "host/apps/plot/figure.hpp"
#include "host/apps/plot/svg.hpp"

namespace tessera::plot {

struct flat_view {
  std::vector<point> rows;
  std::vector<label_t> labels;
  std::vector<point> centers;
  axis_request x;
  axis_request y;
  std::string remark = {};  ///< what was done to the rows
};

/// One column is piled up as a histogram, two are the axes, and more are projected on principal components.
/// For a square panel, both axes have one scale where that shows the distances that were clustered.
flat_view flatten(row_sample sample, const kmeans_model& model);

}  // namespace tessera::plot
