#include "host/apps/plot/colours.hpp"
#include "host/apps/plot/panel.hpp"
#include "host/runtime/format.hpp"

namespace tessera::plot {
namespace {

constexpr std::string_view curve_colour = palette[0];
constexpr std::string_view accent = palette[2];
constexpr std::size_t most_dots = 40;
/// A curve that changes by less than this share of its value is not stretched to fill its panel.
constexpr double flattest = 0.01;

/// Values that are not finite are left out.
panel draw_curve(drawing& out, box area, std::string_view heading, std::string x_name, std::string y_name,
                 std::span<const point> values) {
  axis_request x = {.name = std::move(x_name), .most_ticks = 7, .counts = true};
  axis_request y = {.name = std::move(y_name), .most_ticks = 6};
  for (const point value : values) {
    x.values.include(value.x);
    y.values.include(value.y);
  }
  if (y.values.span() >= 0) y.least_span = flattest * std::abs(y.values.high);
  panel frame(out, area, heading, x, y);

  std::vector<point> places;
  for (const point& value : values) {
    if (!std::isfinite(value.y)) continue;
    const point next = frame.place(value);
    if (places.empty() || &value == &values.back() || squared_distance(next, places.back()) > 0.25)
      places.push_back(next);
  }
  out.line(places, stroke(curve_colour, 1.6));
  if (places.size() <= most_dots) out.dots(places, 4.5, curve_colour);
  if (places.empty())
    out.text({area.left + area.width / 2, area.top + area.height / 2}, "no values", centered);
  return frame;
}

}  // namespace

void draw_convergence(drawing& out, box area, std::span<const double> errors, method way) {
  std::vector<point> values;
  for (const double error : errors) values.push_back({static_cast<double>(values.size()), error});
  const bool estimated = way == method::minibatch;
  draw_curve(out, area, "(b) Convergence", estimated ? "update" : "iteration",
             estimated ? "inertia, estimated" : "inertia", values);
}

void draw_scores(drawing& out, std::span<const box, 3> areas, std::span<const k_scores> tried,
                 index_t suggested) {
  const auto draw = [&](box area, std::string_view heading, const char* name, double k_scores::* score) {
    std::vector<point> values;
    for (const k_scores& one : tried) values.push_back({static_cast<double>(one.k), one.*score});
    const panel frame =
        draw_curve(out, area, heading, R"(<tspan font-style="italic">k</tspan>)", name, values);
    const point chosen = frame.place(values[suggested - tried.front().k]);
    out.line(std::array{point{chosen.x, area.top}, point{chosen.x, area.bottom()}},
             stroke(accent, 1) + R"( stroke-dasharray="3 4")");
    if (std::isfinite(chosen.y)) out.dots({&chosen, 1}, 7, accent);
  };
  draw(areas[0], formatted(R"((c) Elbow, <tspan fill="{}">suggested k = {}</tspan>)", accent, suggested),
       "inertia", &k_scores::inertia);
  draw(areas[1], "(d) Silhouette", "score (higher is better)", &k_scores::silhouette);
  draw(areas[2], "(e) Davies&#8211;Bouldin", "index (lower is better)", &k_scores::davies_bouldin);
}

}  // namespace tessera::plot
