#include <ranges>

#include "host/kmeans/methods/method.hpp"
#include "host/runtime/names.hpp"

namespace tessera {

method_maker make_lloyd, make_minibatch, make_bisecting;

namespace {
// The rows are in the order of `tessera::method`.
constexpr method_info method_table[] = {
    {.name = "lloyd", .make = make_lloyd},
    {.name = "minibatch", .make = make_minibatch, .takes_passes = true},
    {.name = "bisecting", .make = make_bisecting, .takes_initial_centers = false},
};
}  // namespace

const method_info& info_of(method way) { return method_table[static_cast<int>(way)]; }

std::string_view to_string(method way) { return info_of(way).name; }

method parse_method(std::string_view name) {
  return parse_name<method>("method", name, method_table | std::views::transform(&method_info::name));
}

}  // namespace tessera
