#include <tessera/array/filters.hpp>
#include <tessera/array/statistics.hpp>

#include "host/check/families.hpp"
#include "kernels/common/random.hpp"

namespace tessera {
namespace {

template <class T>
array<T> image(const execution& how) {
  const dims shape{33, 40};
  std::vector<T> values(shape.product());
  for (index_t i = 0; T& value : values) value = static_cast<T>(255 * kernels::random_stream{}.uniform(i++));
  return array<T>::from(values, shape, how);
}

template <class... T>
std::string bytes_of(const array<T>&... results) {
  std::string bytes;
  const auto append = [&](const auto& values) {
    bytes.append(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes());
  };
  (append(results.to_vector()), ...);
  return bytes;
}

std::string rearrange(const execution& how) {
  const array<float> values = image<float>(how);
  return bytes_of(values.transpose(), values.slice(range{1, 30, 2}), values.slice(index_list{5, 0, 7}),
                  values.astype<float16>());
}

std::string reduce_axes(const execution& how) {
  const array<float> values = image<float>(how);
  return bytes_of(variance(values, {.axes = {0}}), maximum(values), sum(image<std::uint8_t>(how)));
}

std::string fold_windows(const execution& how) {
  return bytes_of(gaussian_filter(image<float>(how), 1),
                  minimum_filter(image<std::uint8_t>(how), footprint::disk(2)));
}

std::string take_medians(const execution& how) {
  const array<std::uint8_t> bytes = image<std::uint8_t>(how);
  return bytes_of(median_filter(bytes, footprint::box(3)), median_filter(bytes, footprint::disk(4)),
                  median_filter(image<float>(how), footprint::disk(4)));
}

}  // namespace

std::vector<kernel_family> array_families() {
  return {{"copies and conversions", rearrange},
          {"statistics", reduce_axes},
          {"linear and extreme filters", fold_windows},
          {"medians", take_medians}};
}

}  // namespace tessera
