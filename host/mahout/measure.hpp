#pragma once
#include <span>
#include <string>
#include <string_view>

#include <tessera/kmeans.hpp>

namespace tessera::mahout {

/// One of Mahout's distance measures: a metric of the library, in Mahout's units.
class measure {
 public:
  /// The default is SquaredEuclidean, as in Mahout.
  measure() = default;
  /// Takes a full class name, or its distinct part such as "Cosine". Throws `input_error`, listing those.
  explicit measure(std::string_view name);

  std::string class_name() const;
  tessera::metric metric() const;

  /// Takes the root that the library leaves out.
  double in_own_units(double reference) const;
  double distance(std::span<const double> a, std::span<const double> b) const;

  friend bool operator==(measure, measure) = default;

 private:
  std::size_t row_ = 0;
};

}  // namespace tessera::mahout
