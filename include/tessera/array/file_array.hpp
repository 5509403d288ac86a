// Arrays that stay in their files, and so may be larger than memory. docs/large-data.md is the manual.
#pragma once
#include <filesystem>
#include <type_traits>
#include <utility>

#include <tessera/array/blocks.hpp>
#include <tessera/array/map.hpp>

namespace tessera {

class output_files;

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

  /// Opens what `load_array` reads. Throws `file_error`, or `input_error` if its type is not `T`.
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

/// Writes the format that the name tells. The file appears whole or not at all, and may replace the input.
template <class T>
void save_array(const std::filesystem::path& path, const file_array<T>& values) {
  detail::save_blocks(path, values.raw());
}

/// A `file_array` whose element type is known only at run time.
class any_file_array {
 public:
  explicit any_file_array(const std::filesystem::path& path, const execution& how = {})
      : raw_(detail::open_blocks(path, how)) {}
  template <class T>
  any_file_array(const file_array<T>& values) : raw_(values.raw()) {}

  dtype type() const { return raw_.type; }
  const dims& shape() const { return raw_.shape; }
  /// Whether it is a PNG or JPEG file, whose first two axes are the rows and the columns.
  bool is_image() const { return raw_.is_image; }
  /// Throws `input_error` if the type is not `T`.
  template <element T>
  file_array<T> as() const {
    return file_array<T>(raw_);
  }

  const detail::blocks& raw() const { return raw_; }

 private:
  detail::blocks raw_;
};

/// As `save_array`, but `path` becomes one of `files`, which the caller commits.
void save_array(output_files& files, const std::filesystem::path& path, const any_file_array& values);

/// Cuts `axes` into chunks of `lengths` without a halo, and calls `f(chunked<T>) -> chunked<T>`, which keeps
/// their shapes. Those axes must fit the budget whole. The result keeps a copy of `f`.
template <class T, class F>
file_array<T> map_chunked(const file_array<T>& source, const dims& lengths, const dims& axes, const F& f) {
  const chunk_options cuts = {axes, {0}};
  detail::chunk({.shape = source.shape(), .strides = source.shape(), .split = 0}, lengths,
                cuts);  // This checks them.
  const auto work = [=](const any_array& block, const dims&) {
    return f(block.as<T>().with_split(0).chunk(lengths, cuts)).unchunk();
  };
  return file_array<T>(
      detail::map_blocks(source.raw(), dtype_of<T>, {axes, source.shape().select(axes)}, work));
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
