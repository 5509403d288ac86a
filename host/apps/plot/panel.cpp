#include "host/apps/plot/panel.hpp"

#include "host/runtime/format.hpp"

namespace tessera::plot {
namespace {

constexpr double digit_width = 7.3;

double width_of(std::string_view label) {
  const std::size_t after_sign = label.find(';') + 1;
  const auto characters = static_cast<double>(label.size() - after_sign + (after_sign > 0 ? 1 : 0));
  return digit_width * (characters - (label.contains('.') ? 0.5 : 0));
}

}  // namespace

panel::panel(drawing& out, box area, std::string_view heading, const axis_request& x, const axis_request& y)
    : area_(area), x_(x), y_(y) {
  std::vector<point> ticks;
  for (const auto& [place, label] : x_.ticks()) {
    ticks.push_back({area.left + place * area.width, area.bottom()});
    out.text({ticks.back().x, area.bottom() + 18}, label, centered);
  }
  out.marks(ticks, "v4", stroke(ink, 1));
  out.text({area.left + area.width / 2, area.bottom() + 38}, x_.title(), centered);

  ticks.clear();
  double widest = 0;
  for (const auto& [place, label] : y_.ticks()) {
    ticks.push_back({area.left, area.bottom() - place * area.height});
    out.text({area.left - 7, ticks.back().y + 4.5}, label, right_aligned);
    widest = std::max(widest, width_of(label));
  }
  out.marks(ticks, "h-4", stroke(ink, 1));
  out.text({-(area.top + area.height / 2), area.left - widest - 15}, y_.title(),
           formatted("{} transform=\"rotate(-90)\"", centered));

  out.rectangle(area, stroke(ink, 1));
  out.text({area.left, area.top - 10}, heading, R"(font-weight="bold")");
}

}  // namespace tessera::plot
