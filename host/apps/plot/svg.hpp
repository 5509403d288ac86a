// The few shapes of SVG 1.1 that plots are made of. A `style` is a run of attributes.
#pragma once
#include <span>
#include <string>
#include <string_view>

namespace tessera::plot {

struct point {
  double x;
  double y;
};

inline double squared_distance(point a, point b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

struct box {
  double left;
  double top;
  double width;
  double height;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

inline constexpr std::string_view ink = "#222";
inline constexpr std::string_view centered = R"(text-anchor="middle")";
inline constexpr std::string_view right_aligned = R"(text-anchor="end")";

/// Any bytes as the markup of one short line. What is not UTF-8 becomes U+FFFD.
std::string escape(std::string_view text);

class drawing {
 public:
  drawing(double width, double height, std::string_view title);

  void text(point at, std::string_view markup, std::string_view style = "");
  void rectangle(box area, std::string_view style);
  void line(std::span<const point> through, std::string_view style);
  /// The same path, of relative commands, from each of `places`.
  void marks(std::span<const point> places, std::string_view path, std::string_view style);
  void dots(std::span<const point> places, double diameter, std::string_view colour);

  std::string finish() && { return std::move(svg_ += "</svg>\n"); }

 private:
  std::string svg_;
};

/// The style of a line.
std::string stroke(std::string_view colour, double width);

}  // namespace tessera::plot
