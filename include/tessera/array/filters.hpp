// Neighbourhood filters on uint8, uint16, float32 and float64, with the same bits on every device.
//
// Each takes an `array`, an `any_array` or a `chunked`, and returns the same kind. Chunks count as they do
// for `map_stencil`: only a halo narrower than the window's reach leaves seams. Integer results are rounded
// to the nearest value, ties to even, and saturate. A mean or a Gaussian lies within the values of its
// window.
#pragma once
#include <type_traits>
#include <variant>

#include <tessera/array/map_plan.hpp>

namespace tessera {

/// The offsets that a filter looks at. An even size reaches one further back than forward.
struct footprint {
  index_t height = 1;
  index_t width = 1;
  bool is_disk = false;

  /// The offsets with dy^2 + dx^2 <= radius^2.
  static footprint disk(int radius) { return {2 * index_t{radius} + 1, 2 * index_t{radius} + 1, true}; }
  static footprint box(int size) { return {size, size}; }
  static footprint box(int height, int width) { return {height, width}; }
};

/// The widest window of a median, and of the other filters.
inline constexpr int max_median_window = 255;
inline constexpr int max_filter_window = 4095;

struct filter_options {
  tessera::border border = border::reflect;
  /// What `border::constant` puts outside. An integer type must hold it exactly.
  double fill = 0;
  /// The rows' and the columns' axis; by default the last two. Along a single axis, as in a 1-D array, the
  /// window is only its width.
  dims axes = {};
};

namespace detail {

enum class window_statistic { median, mean, minimum, maximum };

struct window_filter {
  window_statistic kind;
  footprint window;
};
struct gaussian_blur {
  double sigma;
};
struct convolution {
  array<double> weights;
};
using filter_kind = std::variant<window_filter, gaussian_blur, convolution>;

/// The element type of a convolution's result.
template <class T>
using convolved_t =
    std::conditional_t<std::is_integral_v<T>, std::conditional_t<sizeof(T) <= 2, float, double>, T>;

strided apply_filter(const chunking& image, dtype type, const filter_kind& kind,
                     const filter_options& options);

template <template <class> class Source, element T>
Source<T> apply_filter(const Source<T>& image, const filter_kind& kind, const filter_options& options) {
  return Source<T>(
      with_elements(image.raw(), apply_filter(chunks_of(image.raw()), dtype_of<T>, kind, options)));
}

inline any_array apply_filter(const any_array& image, const filter_kind& kind,
                              const filter_options& options) {
  return {apply_filter(chunks_of(image.raw()), image.type(), kind, options), image.type()};
}

template <class Image>
Image apply_filter(const Image& image, window_statistic kind, footprint window,
                   const filter_options& options) {
  return apply_filter(image, window_filter{kind, window}, options);
}

}  // namespace detail

/// Element N / 2 of the window's N sorted values. Every NaN sorts last, and -0 before 0.
/// The cost of a pixel grows with the window's width, not its area.
template <class Image>
Image median_filter(const Image& image, footprint window, const filter_options& options = {}) {
  return detail::apply_filter(image, detail::window_statistic::median, window, options);
}

template <class Image>
Image mean_filter(const Image& image, footprint window, const filter_options& options = {}) {
  return detail::apply_filter(image, detail::window_statistic::mean, window, options);
}

/// Skips NaN, unless the window holds nothing else. So does `maximum_filter`.
template <class Image>
Image minimum_filter(const Image& image, footprint window, const filter_options& options = {}) {
  return detail::apply_filter(image, detail::window_statistic::minimum, window, options);
}

template <class Image>
Image maximum_filter(const Image& image, footprint window, const filter_options& options = {}) {
  return detail::apply_filter(image, detail::window_statistic::maximum, window, options);
}

/// The weights end at 4 sigma, as SciPy's do. Under `border::crop` those inside are scaled to sum to 1.
template <class Image>
Image gaussian_filter(const Image& image, double sigma, const filter_options& options = {}) {
  return detail::apply_filter(image, detail::gaussian_blur{sigma}, options);
}

/// SciPy's `convolve`, with 2-D weights, or 1-D weights along one axis (by default the last).
/// A result may be negative, so integers of up to 16 bits give float32, and wider ones float64.
template <template <class> class Source, element T>
auto convolve(const Source<T>& image, const array<double>& weights, const filter_options& options = {}) {
  if constexpr (std::is_integral_v<T>) {
    using out = detail::convolved_t<T>;
    const array<out> floats = array<T>(detail::elements_of(image.raw())).template astype<out>();
    return convolve(Source<out>(detail::with_elements(image.raw(), floats.raw())), weights, options);
  } else {
    return detail::apply_filter(image, detail::convolution{weights}, options);
  }
}

}  // namespace tessera
