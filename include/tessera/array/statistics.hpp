// Statistics along axes. The values and the shape decide every bit of a result; the device, the threads and
// the strides do not. Results have no key axes, and stay on the array's device.
// Each takes an `array`, a `file_array` or a `sharded`. Only `sum` accepts axes without elements. A NaN makes
// its result NaN.
#pragma once
#include <cstdint>
#include <type_traits>

#include <tessera/array/array.hpp>

namespace tessera {

struct reduce_options {
  /// Axes of the whole array; by default all.
  dims axes = {};
  /// Whether the reduced axes remain, with extent 1.
  bool keep_dims = false;
};

/// Floats are summed in float64 and rounded once, to float32 unless they were float64.
template <element T>
using mean_t = std::conditional_t<std::is_integral_v<T> || std::is_same_v<T, double>, double, float>;

/// Integers are summed in 64 bits, and wrap only beyond that.
template <element T>
using sum_t =
    std::conditional_t<std::is_integral_v<T>,
                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>, mean_t<T>>;

namespace detail {
enum class statistic { sum, mean, variance, standard_deviation, minimum, maximum };

/// The result has the type `out`. Arrays in files and across ranks have overloads of their own.
strided summarize(const strided& values, dtype type, statistic kind, const reduce_options& over, dtype out);

template <class Source>
concept summarizable = requires(const Source& values) {
  summarize(values.raw(), dtype{}, statistic{}, reduce_options{}, dtype{});
};

template <class Out, class Source>
array<Out> summarize(const Source& values, statistic kind, const reduce_options& over) {
  return array<Out>(
      summarize(values.raw(), dtype_of<typename Source::value_type>, kind, over, dtype_of<Out>));
}

}  // namespace detail

template <detail::summarizable Source, element T = typename Source::value_type>
array<sum_t<T>> sum(const Source& values, const reduce_options& over = {}) {
  return detail::summarize<sum_t<T>>(values, detail::statistic::sum, over);
}

template <detail::summarizable Source, element T = typename Source::value_type>
array<mean_t<T>> mean(const Source& values, const reduce_options& over = {}) {
  return detail::summarize<mean_t<T>>(values, detail::statistic::mean, over);
}

/// The mean squared distance from the mean: it divides by n.
template <detail::summarizable Source, element T = typename Source::value_type>
array<mean_t<T>> variance(const Source& values, const reduce_options& over = {}) {
  return detail::summarize<mean_t<T>>(values, detail::statistic::variance, over);
}

template <detail::summarizable Source, element T = typename Source::value_type>
array<mean_t<T>> standard_deviation(const Source& values, const reduce_options& over = {}) {
  return detail::summarize<mean_t<T>>(values, detail::statistic::standard_deviation, over);
}

template <detail::summarizable Source, element T = typename Source::value_type>
array<T> minimum(const Source& values, const reduce_options& over = {}) {
  return detail::summarize<T>(values, detail::statistic::minimum, over);
}

template <detail::summarizable Source, element T = typename Source::value_type>
array<T> maximum(const Source& values, const reduce_options& over = {}) {
  return detail::summarize<T>(values, detail::statistic::maximum, over);
}

}  // namespace tessera
