#include "host/plot/colours.hpp"

#include <algorithm>
#include <cmath>

namespace tessera::plot {
namespace {

using per_colour = std::array<double, palette.size()>;

/// Lightness and yellowness: roughly what is left to one who cannot tell red from green.
point appearance(std::string_view colour) {
  const int bits = std::stoi(std::string(colour.substr(1)), nullptr, 16);
  const double light = 0.3 * (bits >> 16) + 0.7 * (bits >> 8 & 0xff);
  return {light, (light - (bits & 0xff)) / 2};
}

std::array<per_colour, palette.size()> likeness_of_pairs() {
  std::array<per_colour, palette.size()> likeness{};
  for (std::size_t a = 0; a < palette.size(); ++a)
    for (std::size_t b = 0; b < palette.size(); ++b)
      likeness[a][b] = 1 / (100 + squared_distance(appearance(palette[a]), appearance(palette[b])));
  return likeness;
}

double nearness(point a, point b) {
  const double apart = 1 + squared_distance(a, b);
  return 1 / (apart * apart);
}

}  // namespace

// Each place in turn takes the colour that is least like those around it. The second round sees all of them.
std::vector<int> choose_colours(std::span<const point> places) {
  const auto likeness = likeness_of_pairs();
  const bool distinct = places.size() <= palette.size();
  const std::size_t offered = std::min(places.size(), palette.size());  // the first are the most unlike
  constexpr int none = -1;
  std::vector<int> colours(places.size(), none);
  for (int round = 0; round < 2; ++round)
    for (std::size_t own = 0; own < places.size(); ++own) {
      per_colour around{};
      for (std::size_t other = 0; other < places.size(); ++other)
        if (other != own && colours[other] != none)
          around[colours[other]] += nearness(places[own], places[other]);
      per_colour clash{};
      for (std::size_t colour = 0; colour < offered; ++colour) {
        for (std::size_t seen = 0; seen < offered; ++seen)
          clash[colour] += likeness[colour][seen] * around[seen];
        if (distinct && around[colour] > 0) clash[colour] = HUGE_VAL;
      }
      colours[own] =
          static_cast<int>(std::min_element(clash.begin(), clash.begin() + offered) - clash.begin());
    }
  return colours;
}

}  // namespace tessera::plot
