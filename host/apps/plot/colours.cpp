#include "host/apps/plot/colours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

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

/// Each place has a colour of its own, and two swap theirs while that makes neighbours less alike.
std::vector<int> distinct_colours(std::span<const point> places) {
  const auto likeness = likeness_of_pairs();
  std::vector<int> colours(places.size());
  std::ranges::iota(colours, 0);
  const auto clash = [&] {
    double sum = 0;
    for (std::size_t a = 0; a < places.size(); ++a)
      for (std::size_t b = 0; b < a; ++b)
        sum += likeness[colours[a]][colours[b]] * nearness(places[a], places[b]);
    return sum;
  };
  for (double least = clash(), before = HUGE_VAL; least < std::exchange(before, least);)
    for (int& a : colours)
      for (int& b : colours) {
        std::swap(a, b);
        if (const double now = clash(); now < least)
          least = now;
        else
          std::swap(a, b);
      }
  return colours;
}

/// Each place in turn takes the colour that is least like those around it. The second round sees all of them.
std::vector<int> shared_colours(std::span<const point> places) {
  const auto likeness = likeness_of_pairs();
  constexpr int none = -1;
  std::vector<int> colours(places.size(), none);
  for (int round = 0; round < 2; ++round)
    for (std::size_t own = 0; own < places.size(); ++own) {
      per_colour around{};
      for (std::size_t other = 0; other < places.size(); ++other)
        if (other != own && colours[other] != none)
          around[colours[other]] += nearness(places[own], places[other]);
      const auto clash = [&](const per_colour& like) {
        return std::inner_product(like.begin(), like.end(), around.begin(), 0.0);
      };
      colours[own] = static_cast<int>(std::ranges::min_element(likeness, {}, clash) - likeness.begin());
    }
  return colours;
}

}  // namespace

std::vector<int> choose_colours(std::span<const point> places) {
  return places.size() <= palette.size() ? distinct_colours(places) : shared_colours(places);
}

}  // namespace tessera::plot
