#include <map>
#include <numeric>

#include "host/apps/plot/colours.hpp"
#include "host/apps/plot/panel.hpp"
#include "host/runtime/format.hpp"

namespace tessera::plot {
namespace {

constexpr index_t most_numbered = 21;
constexpr index_t most_centers = 4096;
constexpr double line_height = 20;

using colouring = std::map<label_t, int>;

std::string with_separators(index_t count) {
  return count < 1000 ? std::to_string(count)
                      : formatted("{},{:03}", with_separators(count / 1000), count % 1000);
}

/// Only for the clusters whose colour shows, in the panel or in the legend.
colouring colour_clusters(std::span<const label_t> labels, std::span<const point> centers) {
  colouring colours;
  for (const label_t label : labels) colours[label] = 0;
  if (std::ssize(centers) <= most_numbered)
    for (label_t label = 0; label < std::ssize(centers); ++label) colours[label] = 0;
  std::vector<point> places;
  for (const auto& entry : colours) places.push_back(centers[entry.first]);
  const std::vector<int> chosen = choose_colours(places);
  for (auto next = chosen.begin(); auto& entry : colours) entry.second = *next++;
  return colours;
}

void draw_rows(drawing& out, std::span<const point> places, std::span<const label_t> labels,
               const colouring& colours) {
  // Where clusters overlap, the colour drawn last would hide the others, so they take turns.
  constexpr std::size_t turns = 8;
  const double diameter = places.size() <= 400 ? 5.5 : places.size() <= 1500 ? 4 : 3;
  for (std::size_t turn = 0; turn < turns; ++turn) {
    std::array<std::vector<point>, palette.size()> by_colour;
    for (std::size_t i = turn; i < places.size(); i += turns)
      by_colour[colours.at(labels[i])].push_back(places[i]);
    for (std::size_t colour = 0; colour < palette.size(); ++colour)
      out.dots(by_colour[colour], diameter, palette[colour]);
  }
}

/// Crosses, which shrink to dots as `k` grows.
void draw_centers(drawing& out, std::span<const point> places, index_t k) {
  if (k > 200) return out.dots(places, k > 1000 ? 1.2 : 2, ink);
  const double arm = k <= most_numbered ? 3.5 : 2.2;
  const std::string cross = formatted("m-{0} -{0}l{1} {1}m0 -{1}l-{1} {1}", arm, 2 * arm);
  out.marks(places, cross, stroke("#fff", arm + 0.6));
  out.marks(places, cross, stroke(ink, arm / 2));
}

/// Each number goes to the side of its center that has the most room within the panel.
void number_centers(drawing& out, box area, std::span<const point> centers) {
  constexpr std::array<point, 6> sides = {{{13, -9}, {-13, -9}, {13, 9}, {-13, 9}, {0, -15}, {0, 15}}};
  std::vector<point> taken(centers.begin(), centers.end());
  for (std::size_t label = 0; label < centers.size(); ++label) {
    const auto beside = [&](point side) {
      return point{centers[label].x + side.x, centers[label].y + side.y};
    };
    const auto room = [&](point side) {
      const point at = beside(side);
      const double to_frame =
          std::min({at.x - area.left, area.right() - at.x, at.y - area.top, area.bottom() - at.y});
      double least = std::min(400.0, 4 * to_frame * to_frame);
      for (std::size_t other = 0; other < taken.size(); ++other)
        if (other != label) least = std::min(least, squared_distance(at, taken[other]));
      return least;
    };
    const point at = beside(std::ranges::max(sides, {}, room));
    taken.push_back(at);
    out.dots({&at, 1}, label < 10 ? 15 : 18, "#fff");
    out.text({at.x, at.y + 4.3}, std::to_string(label),
             formatted(R"({} font-size="12" font-weight="bold")", centered));
  }
}

void list_clusters(drawing& out, point corner, std::span<const index_t> sizes, const colouring& colours) {
  constexpr index_t across = 3;
  constexpr double column_width = 112;
  const index_t down = (std::ssize(sizes) + across - 1) / across;
  out.text(corner, R"(<tspan font-weight="bold">Cluster</tspan> (rows))");
  for (label_t label = 0; label < std::ssize(sizes); ++label) {
    const index_t column = label / down;
    const point swatch = {corner.x + 5 + column * column_width,
                          corner.y - 4.5 + (1 + label % down) * line_height};
    const index_t size = sizes[label];
    out.dots({&swatch, 1}, 10, palette[colours.at(label)]);
    out.text({swatch.x + 24, swatch.y + 4.5}, std::to_string(label),
             formatted(R"({} font-weight="bold")", right_aligned));
    out.text({swatch.x + 29, swatch.y + 4.5}, size < 10'000'000
                                                  ? formatted("({})", with_separators(size))
                                                  : formatted("({} M)", (size + 500'000) / 1'000'000));
  }
}

void draw_legend(drawing& out, point corner, const flat_view& view, std::span<const index_t> sizes,
                 const colouring& colours) {
  const index_t k = std::ssize(sizes);
  const index_t rows = std::reduce(sizes.begin(), sizes.end());
  const auto symbol = [&](int line) {
    return std::array{point{corner.x + 5, corner.y - 4.5 + line * line_height}};
  };
  const auto write = [&](int line, double indent, const std::string& text) {
    out.text({corner.x + indent, corner.y + line * line_height}, text);
  };
  const index_t drawn = std::ssize(view.rows);
  out.dots(symbol(0), 5, palette[0]);
  write(0, 18,
        formatted("{}{} {}{}", drawn < rows ? with_separators(drawn) + " of " : "", with_separators(rows),
                  rows == 1 ? "row" : "rows", view.remark));
  draw_centers(out, symbol(1), std::min<index_t>(k, 1000));
  write(1, 18,
        formatted("{}{} {}", k > most_centers ? with_separators(most_centers) + " of " : "",
                  with_separators(k), k == 1 ? "center" : "centers"));
  if (k <= most_numbered) return list_clusters(out, {corner.x, corner.y + 2.3 * line_height}, sizes, colours);
  write(3, 0,
        formatted("Clusters have from {} to {} rows.", with_separators(std::ranges::min(sizes)),
                  with_separators(std::ranges::max(sizes))));
  write(4, 0, "Colours repeat, and tell neighbours apart.");
}

}  // namespace

void draw_clusters(drawing& out, box area, point legend, const flat_view& view,
                   std::span<const index_t> sizes) {
  const panel frame(out, area, "(a) Clusters", view.x, view.y);
  const auto placed = [&](std::vector<point> points) {
    for (point& at : points) at = frame.place(at);
    return points;
  };
  const std::vector<point> centers = placed(view.centers);
  const index_t k = std::ssize(centers);
  const colouring colours = colour_clusters(view.labels, centers);
  draw_rows(out, placed(view.rows), view.labels, colours);

  std::vector<point> shown(std::min(k, most_centers));
  for (index_t i = 0; i < std::ssize(shown); ++i) shown[i] = centers[i * k / std::ssize(shown)];
  draw_centers(out, shown, k);
  if (k <= most_numbered) number_centers(out, area, centers);
  draw_legend(out, legend, view, sizes, colours);
}

}  // namespace tessera::plot
