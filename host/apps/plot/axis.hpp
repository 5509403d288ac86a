// Round ticks with short labels, for values of any size and spread.
#pragma once
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace tessera::plot {

/// The range of the finite values that it has seen.
struct extent {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void include(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  double span() const { return high - low; }
};

struct axis_request {
  std::string name;  ///< markup
  extent values;
  int most_ticks = 7;
  bool counts = false;  ///< ticks are whole numbers
  double least_span = 0;
};

class axis {
 public:
  struct tick {
    double place;
    std::string label;
  };

  explicit axis(const axis_request& request);

  /// From 0 at the lower end to 1 at the upper.
  double place(double value) const { return (value - origin_ - low_) / span_; }
  const std::vector<tick>& ticks() const { return ticks_; }
  /// The name, with what was taken out of the labels: an origin far from zero, and a power of ten.
  const std::string& title() const { return title_; }

 private:
  double origin_ = 0;
  double low_;  // from the origin
  double span_;
  std::vector<tick> ticks_;
  std::string title_;
};

}  // namespace tessera::plot
