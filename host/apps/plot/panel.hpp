// The panels of the figure.
#pragma once
#include "host/apps/plot/flatten.hpp"

namespace tessera::plot {

/// A frame with two axes. Its heading and labels lie outside `area`.
class panel {
 public:
  /// Draws all but the contents.
  panel(drawing& out, box area, std::string_view heading, const axis_request& x, const axis_request& y);

  /// Where a pair of values lies in the drawing.
  point place(point values) const {
    return {area_.left + x_.place(values.x) * area_.width,
            area_.bottom() - y_.place(values.y) * area_.height};
  }

 private:
  box area_;
  axis x_;
  axis y_;
};

/// The rows in their clusters' colours, the centers, and a legend whose first line begins at `legend`.
void draw_clusters(drawing& out, box area, point legend, const flat_view& view,
                   std::span<const index_t> sizes);

void draw_convergence(drawing& out, box area, std::span<const double> errors, method way);

/// The inertia, the silhouette and the Davies-Bouldin index against k.
void draw_scores(drawing& out, std::span<const box, 3> areas, std::span<const k_scores> tried,
                 index_t suggested);

}  // namespace tessera::plot
