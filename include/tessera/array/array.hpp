#pragma once
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <tessera/array/strided.hpp>
#include <tessera/error.hpp>

namespace tessera {

template <class T>
class chunked;
template <class T>
class stacked;

/// What `array<T>` and `any_array` have in common: a shape, a place, and ways to rearrange the elements.
///
/// The first `split()` axes are the key axes, and the others the value axes. An array is a set of records:
/// one value for each key. Copies and views share elements, and no operation changes its input.
/// Work runs where the array lies. On a GPU it is queued on the array's stream, which must outlive the array.
/// A wrong shape or axis throws `input_error` before any work starts.
template <class Array>
class basic_array {
 public:
  const dims& shape() const { return raw_.shape; }
  /// In elements; they may be negative.
  const dims& strides() const { return raw_.strides; }
  int rank() const { return raw_.rank(); }
  index_t size() const { return raw_.size(); }
  int split() const { return raw_.split; }
  dims key_shape() const { return raw_.key_shape(); }
  dims value_shape() const { return raw_.value_shape(); }
  bool is_contiguous() const { return raw_.is_contiguous(); }
  /// The device that holds the elements, and the threads or stream that work on them.
  const execution& how() const { return raw_.how; }

  /// The same values for work under `how`. They are copied if the device or the stream changes.
  Array to(const execution& how) const { return like(detail::transfer(raw_, how)); }
  /// The same values in row-major memory. They are copied unless they already lie that way.
  Array contiguous() const { return like(detail::contiguous(raw_)); }
  /// Waits until the queued work has produced the elements.
  void wait() const { detail::wait(raw_); }

  /// NumPy's `a[...]`, with an index, a `range`, `every` or an `index_list` for each leading axis.
  /// One list keeps its axis in place, and lists on all axes pick points. Only lists copy.
  template <class... Selectors>
  Array slice(const Selectors&... selectors) const {
    return like(detail::slice(raw_, std::vector<selector>{selector(selectors)...}));
  }
  /// The first record's value.
  Array first() const { return like(detail::slice(raw_, std::vector<selector>(split(), index_t{0}))); }

  /// A view without `axes`, whose extents must be 1; by default, without all such axes.
  Array squeeze(const dims& axes = {}) const { return like(detail::squeeze(raw_, axes)); }
  /// A view whose first `split` axes are the keys.
  Array with_split(int split) const { return like(detail::with_split(raw_, split)); }
  /// A view with exactly `axes` as keys, moved to the front in rising order.
  Array keyed_by(const dims& axes) const { return like(detail::keyed_by(raw_, axes)); }
  /// A view in the order: staying keys, moved values | moved keys, staying values.
  /// Value axes are numbered from 0.
  Array swap(const dims& key_axes, const dims& value_axes) const {
    return like(detail::swap(raw_, key_axes, value_axes));
  }
  /// A view whose axis i is axis `order[i]` of this one; by default the axes are reversed. The split stays.
  Array transpose(const dims& order = {}) const { return like(detail::transpose(raw_, order)); }
  Array transpose_keys(const dims& order) const { return like(detail::transpose_keys(raw_, order)); }
  Array transpose_values(const dims& order) const { return like(detail::transpose_values(raw_, order)); }
  Array swapaxes(int first, int second) const { return like(detail::swapaxes(raw_, first, second)); }

  /// The row-major elements in another shape, whose leading axes must multiply to the number of records.
  /// A view of `contiguous()`.
  Array reshape(const dims& shape) const { return like(detail::reshape(raw_, shape)); }
  Array reshape_keys(const dims& shape) const { return like(detail::reshape(raw_, shape, value_shape())); }
  Array reshape_values(const dims& shape) const { return like(detail::reshape(raw_, key_shape(), shape)); }

  const detail::strided& raw() const { return raw_; }

 protected:
  Array like(detail::strided raw) const {
    Array result = static_cast<const Array&>(*this);
    result.raw_ = std::move(raw);
    return result;
  }

 private:
  friend Array;
  basic_array() = default;
  explicit basic_array(detail::strided raw) : raw_(std::move(raw)) {}

  detail::strided raw_;
};

enum class casting {
  unsafe,  ///< integers wrap; floats are truncated and saturate, and NaN becomes 0
  safe,    ///< refuses a type that cannot hold every value exactly
};

/// The most bytes in a chunk.
struct chunk_bytes {
  index_t bytes = 150'000;
};

struct chunk_options {
  /// The value axes to cut, numbered from 0. By default the leading ones, or all for `chunk_bytes`.
  dims axes = {};
  /// How far a chunk sees into its neighbours: one width for all of `axes`, or one for each.
  dims halo = {};
};

/// Elements of any trivially copyable type in up to `max_rank` dimensions, on the host or on a GPU.
/// A new array has one key axis, and lies on the host unless `how` says otherwise.
template <class T>
class array : public basic_array<array<T>> {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T> && alignof(T) <= 64,
                "array elements must be trivially copyable, not const, and aligned to at most 64 bytes");
  static execution on_host() { return {.device = device::cpu()}; }

 public:
  using value_type = T;
  using basic_array<array>::raw;

  /// Shape (0).
  array() : array(detail::strided{.element_size = sizeof(T)}) {}
  explicit array(detail::strided raw) : basic_array<array>(std::move(raw)) {}

  /// Copies row-major host values.
  static array from(std::span<const T> values, const dims& shape, const execution& how = on_host()) {
    return array(detail::from_host(values.data(), std::ssize(values), sizeof(T), shape, how));
  }
  static array full(const dims& shape, const T& value, const execution& how = on_host()) {
    return array(detail::filled(&value, sizeof(T), shape, how));
  }
  static array zeros(const dims& shape, const execution& how = on_host()) { return full(shape, T{}, how); }
  static array ones(const dims& shape, const execution& how = on_host()) { return full(shape, one(), how); }
  static array uninitialized(const dims& shape, const execution& how = on_host()) {
    return array(detail::allocate(sizeof(T), shape, detail::default_split(shape), how));
  }
  /// A view of the caller's host or device memory, which must outlive it and the work queued on it.
  /// `strides` are in elements, and row-major by default.
  static array wrap(const T* data, const dims& shape, const dims& strides = {}, const execution& how = {}) {
    return array(detail::wrap(data, sizeof(T), alignof(T), shape, strides, how));
  }

  /// The first element, in the memory of `how().device`.
  T* data() const { return raw().template as<T>(); }
  /// Overwrites the elements with those of `from`, which has the same shape and does not overlap them.
  void assign(const array& from) const { detail::assign(raw(), from.raw()); }
  /// The row-major elements, on the host.
  std::vector<T> to_vector() const {
    using stored = std::conditional_t<std::is_same_v<T, bool>, char, T>;  // vector<bool> holds bits
    std::vector<stored> values(this->size());
    detail::to_host(raw(), values.data());
    if constexpr (std::is_same_v<stored, T>)
      return values;
    else
      return {values.begin(), values.end()};
  }
  /// The only element.
  T item() const {
    detail::require_one_element(raw());
    alignas(T) std::byte bytes[sizeof(T)];
    detail::to_host(raw(), bytes);
    return __builtin_bit_cast(T, bytes);
  }
  /// A 2-D array as input for `kmeans`, without a copy. Each row must be contiguous. Waits for the queued
  /// work.
  matrix_view as_matrix() const { return detail::as_matrix(raw(), dtype_of<T>); }

  /// This array, then `back`, along `axis`. Their splits and their other extents must be equal.
  array concatenate(const array& back, int axis = 0) const {
    return array(detail::concatenate(raw(), back.raw(), axis));
  }
  /// The records at whose key `keep` is true, in order, along one key axis. With none the shape is (0).
  array compress(const array<bool>& keep) const { return array(detail::compress(raw(), keep.raw())); }
  template <element To>
  array<To> astype(casting rule = casting::unsafe) const {
    return array<To>(detail::convert(raw(), dtype_of<T>, dtype_of<To>, rule == casting::safe));
  }
  /// Raises elements to `low`, then lowers them to `high`. NaN stays.
  array clip(std::optional<T> low, std::optional<T> high) const {
    return array(detail::clip(raw(), dtype_of<T>, low ? &*low : nullptr, high ? &*high : nullptr));
  }

  /// A view with every value cut into a grid. `lengths` has one length for all of the axes, or one for each.
  chunked<T> chunk(const dims& lengths, const chunk_options& options = {}) const;
  /// The same, with lengths that fit `budget`; earlier axes are cut first.
  template <std::same_as<chunk_bytes> Budget = chunk_bytes>
  chunked<T> chunk(Budget budget = {}, const chunk_options& options = {}) const;
  /// Batches of up to `size` consecutive records, or of all for 0. No batch crosses from one of `partitions`
  /// equal runs of records into the next.
  stacked<T> stack(index_t size = 0, index_t partitions = 1) const;

 private:
  static T one() {
    if constexpr (requires { T::nearest(1); })
      return T::nearest(1);
    else
      return T{1};
  }
};

/// An array whose element type is known only at run time, such as a file's.
class any_array : public basic_array<any_array> {
 public:
  any_array(detail::strided raw, dtype type) : basic_array(std::move(raw)), type_(type) {}
  template <element T>
  any_array(const array<T>& typed) : any_array(typed.raw(), dtype_of<T>) {}

  dtype type() const { return type_; }
  /// The same elements. Throws `input_error` unless `T` is their type.
  template <element T>
  array<T> as() const {
    detail::require_type(type_, dtype_of<T>);
    return array<T>(raw());
  }
  any_array astype(dtype to, casting rule = casting::unsafe) const {
    return {detail::convert(raw(), type_, to, rule == casting::safe), to};
  }

 private:
  dtype type_;
};

}  // namespace tessera
