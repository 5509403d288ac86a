// Arrays that stay in their files, and so may be larger than memory. docs/large-data.md is the manual.
#pragma once
#include <filesystem>
#include <type_traits>
#include <utility>

#include <tessera/array/blocks.hpp>
#include <tessera/array/map.hpp>

namespace tessera {

/// An array in a file, or a result that will be computed from one.
///
/// Maps, filters and `transpose` only check their arguments and return another `file_array`. `save_array` and
/// the statistics then do the work block by block, within `how.memory`, with the bits that an `array` gives.
/// A statistic returns an `array`, which that budget does not count. They throw `file_error` if the file has
/// changed, and `memory_error` if not even one window fits.
template <class T>
class file_array {
  static_assert(element<T>, "a file holds only the types of `dtype`");

 public:
  using value_type = T;

  /// Opens an NPY file or "file.h5:/name". Throws `file_error`, or `input_error` if its type is not `T`.
  explicit file_array(const std::filesystem::path& path, const execution& how = {})
      : file_array(detail::open_blocks(path, how)) {}
  explicit file_array(detail::blocks raw) : raw_(std::move(raw)) {
    detail::require_type(raw_.type, dtype_of<T>);
  }

  const dims& shape() const { return raw_.shape; }
  const execution& how() const { return raw_.how; }

  /// Axis i becomes axis `order[i]` of this one; by default the axes are reversed.
  file_array transpose(const dims& order = {}) const { return file_array(detail::transpose(raw_, order)); }
  template <element To>
  file_array<To> astype() const {
    return file_array<To>(detail::convert(raw_, dtype_of<To>));
  }
  /// All elements at once, on `how().device`, whatever `how().memory` says.
  array<T> load() const { return detail::load_blocks(raw_).template as<T>(); }

  const detail::blocks& raw() const { return raw_; }

 private:
  detail::blocks raw_;
};

/// Writes NPY or HDF5, by the extension. The file appears whole or not at all, and may replace the input.
template <class T>
void save_array(const std::filesystem::path& path, const file_array<T>& values) {
  detail::save_blocks(path, values.raw());
}

inline namespace TESSERA_COMPILER_NAMESPACE {

/// The element form of `map`. The result keeps a copy of `f`.
template <class T, class F>
auto map(const file_array<T>& source, const F& f) {
  static_assert(detail::element_function<F, T>, "map: for a file_array, F must be callable as f(T) -> U");
  using out = std::remove_cvref_t<std::invoke_result_t<const F&, const T&>>;
  const auto work = [f](const any_array& block, const dims&) { return map(block.as<T>(), f); };
  return file_array<out>(detail::map_blocks(source.raw(), dtype_of<out>, {}, work));
}

/// `f` may also be called for elements of a halo, whose results are dropped.
template <class T, class F>
auto map_stencil(const file_array<T>& source, const F& f, const stencil_options<T>& options = {}) {
  const detail::stencil_in_parts stencil(source.shape(), f, options);
  using out = typename decltype(stencil)::output;
  const auto work = [stencil](const any_array& block, const dims& first) {
    return stencil(block.raw(), first);
  };
  return file_array<out>(detail::map_blocks(source.raw(), dtype_of<out>, stencil.halo(), work));
}

}  // namespace TESSERA_COMPILER_NAMESPACE

template <element T>
auto convolve(const file_array<T>& image, const array<double>& weights, const filter_options& options = {}) {
  using out = detail::convolved_t<T>;
  return detail::apply_filter(image.template astype<out>(), detail::convolution{weights}, options);
}

}  // namespace tessera
