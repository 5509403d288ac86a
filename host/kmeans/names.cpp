#include <algorithm>
#include <array>

#include <tessera/error.hpp>
#include <tessera/kmeans.hpp>

#include "host/runtime/format.hpp"

namespace tessera {
namespace {
constexpr std::array<std::string_view, 7> metric_names = {
    "euclidean", "cosine", "manhattan", "chebyshev", "minkowski", "tanimoto", "mahout-cosine"};
constexpr std::array<std::string_view, 3> method_names = {"lloyd", "minibatch", "bisecting"};

int place_of(std::string_view name, std::span<const std::string_view> names, std::string_view what) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw input_error(formatted("the {} is '{}', but must be one of {}", what, name, join_text(names, ", ")));
  return static_cast<int>(found - names.begin());
}
}  // namespace

std::string_view to_string(method way) { return method_names[static_cast<int>(way)]; }

method parse_method(std::string_view name) {
  return static_cast<method>(place_of(name, method_names, "method"));
}

std::string_view to_string(metric measure) { return metric_names[static_cast<int>(measure)]; }

metric parse_metric(std::string_view name) {
  if (name == "squared-euclidean") return metric::euclidean;
  return static_cast<metric>(place_of(name, metric_names, "metric"));
}

}  // namespace tessera
