#pragma once
#include "host/apps/plot/axis.hpp"
#include "host/apps/plot/svg.hpp"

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

}  // namespace tessera::plot
