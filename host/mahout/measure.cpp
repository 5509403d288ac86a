#include "host/mahout/measure.hpp"

#include <array>
#include <cmath>
#include <ranges>

#include <tessera/mahout.hpp>

#include "host/kmeans/moments.hpp"
#include "host/runtime/format.hpp"

namespace tessera::mahout {
namespace {

struct known_measure {
  std::string_view name;
  tessera::metric metric;
  int root = 1;
};

constexpr auto measures = std::to_array<known_measure>({
    {"SquaredEuclidean", metric::euclidean},
    {"Euclidean", metric::euclidean, 2},
    {"Manhattan", metric::manhattan},
    {"Chebyshev", metric::chebyshev},
    {"Minkowski", metric::minkowski, 3},
    {"Cosine", metric::mahout_cosine},
    {"Tanimoto", metric::tanimoto},
});

}  // namespace

measure::measure(std::string_view name) {
  for (; row_ < measures.size(); ++row_)
    if (name == measures[row_].name || name == class_name()) return;
  const auto names = measures | std::views::transform(&known_measure::name);
  throw input_error(
      formatted("the distance measure is '{}', but must be one of {}", name, join_text(names, ", ")));
}

std::string measure::class_name() const {
  return formatted("org.apache.mahout.common.distance.{}DistanceMeasure", measures[row_].name);
}

std::string measure_class(std::string_view name) { return measure(name).class_name(); }

metric measure::metric() const { return measures[row_].metric; }

double measure::in_own_units(double reference) const {
  switch (measures[row_].root) {
    case 2: return std::sqrt(reference);
    case 3: return std::cbrt(reference);
    default: return reference;
  }
}

double measure::distance(std::span<const double> a, std::span<const double> b) const {
  return in_own_units(reference_distance(metric(), a, b));
}

}  // namespace tessera::mahout
