#pragma once
#include <array>
#include <vector>

#include "host/apps/plot/svg.hpp"

namespace tessera::plot {

/// Petroff's ten colours, which were chosen to stay distinct under colour-vision deficiencies.
inline constexpr std::array<std::string_view, 10> palette = {"#3f90da", "#ffa90e", "#bd1f01", "#94a4a2",
                                                             "#832db6", "#a96b59", "#e76300", "#b9ac70",
                                                             "#717581", "#92dadd"};

/// An index into the palette for each place of a drawing, such that near ones look unlike.
/// No colour is used twice while there are enough. The time grows with the square of their number.
std::vector<int> choose_colours(std::span<const point> places);

}  // namespace tessera::plot
