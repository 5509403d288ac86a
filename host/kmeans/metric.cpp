#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <tessera/error.hpp>
#include <tessera/kmeans.hpp>

namespace tessera {
namespace {
constexpr std::array<std::string_view, 7> metric_names = {
    "euclidean", "cosine", "manhattan", "chebyshev", "minkowski", "tanimoto", "mahout-cosine"};
}

std::string_view to_string(metric measure) { return metric_names[static_cast<int>(measure)]; }

metric parse_metric(std::string_view name) {
  if (name == "squared-euclidean") return metric::euclidean;
  const auto found = std::ranges::find(metric_names, name);
  if (found == metric_names.end())
    throw input_error(
        fmt::format("the metric is '{}', but must be one of {}", name, fmt::join(metric_names, ", ")));
  return static_cast<metric>(found - metric_names.begin());
}

}  // namespace tessera
