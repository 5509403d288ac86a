#pragma once
#include <initializer_list>
#include <span>
#include <string>

#include <tessera/element.hpp>

namespace tessera {

/// The most axes that an array can have.
inline constexpr int max_rank = 8;

/// One number an axis: a shape, strides, a position or a list of axes.
/// Growing beyond `max_rank` throws `input_error`.
class dims {
 public:
  dims() = default;
  dims(std::initializer_list<index_t> values) : dims(std::span(values.begin(), values.end())) {}
  explicit dims(std::span<const index_t> values);

  static dims filled(int count, index_t value);
  /// first, first + 1, ..., last - 1.
  static dims counting(int first, int last);

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  index_t& operator[](index_t axis) { return values_[axis]; }
  index_t operator[](index_t axis) const { return values_[axis]; }
  const index_t* begin() const { return values_; }
  const index_t* end() const { return values_ + size_; }

  void push_back(index_t value);
  dims first(int count) const { return dims(std::span(begin(), count)); }
  dims from(int axis) const { return dims(std::span(begin() + axis, end())); }
  /// The entries at `axes`, in that order.
  dims select(const dims& axes) const;
  bool contains(index_t value) const;
  index_t product() const;

  friend dims join(dims front, const dims& back);
  friend bool operator==(const dims&, const dims&) = default;

 private:
  index_t values_[max_rank] = {};
  int size_ = 0;
};

/// "(2, 3, 4)".
std::string to_string(const dims& values);

}  // namespace tessera
