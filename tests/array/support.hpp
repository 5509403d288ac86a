// The running examples, seeded random arrays and views, and a naive array to check against.
#pragma once
#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <tessera/array.hpp>

#include "tests/support/environment.hpp"

namespace tessera {

inline std::ostream& operator<<(std::ostream& out, const dims& values) { return out << to_string(values); }

namespace testing {

using numbers = std::vector<index_t>;

inline constexpr border all_borders[] = {border::reflect, border::mirror,   border::nearest,
                                         border::wrap,    border::constant, border::crop};

/// "(2 | 3, 4)".
template <class Array>
std::string layout(const Array& values) {
  const auto bare = [](const dims& part) { return to_string(part).substr(1, to_string(part).size() - 2); };
  return "(" + bare(values.shape().first(values.split())) + " | " +
         bare(values.shape().from(values.split())) + ")";
}

class array_test : public on_each_device {
 protected:
  /// 0, 1, 2, ... in row-major order.
  template <class T = index_t>
  static array<T> counting(const dims& shape, int split = 1) {
    std::vector<T> values(shape.product());
    std::iota(values.begin(), values.end(), T{});
    return array<T>::from(values, shape, how()).with_split(split);
  }
  template <class T>
  static array<T> vector_of(const std::vector<T>& values) {
    return array<T>::from(values, {std::ssize(values)}, how());
  }
  static array<index_t> b() { return counting({2, 3, 4}); }
  static array<index_t> y() { return counting({2, 3, 4, 5}, 2); }
};

/// Succeeds if `call` throws `Error` with every one of `words` in its message.
template <class Error = input_error>
::testing::AssertionResult refuses(const std::function<void()>& call, const std::vector<std::string>& words) {
  try {
    call();
  } catch (const Error& failure) {
    for (const std::string& word : words)
      if (std::string(failure.what()).find(word) == std::string::npos)
        return ::testing::AssertionFailure() << "'" << word << "' is not in: " << failure.what();
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

#define EXPECT_REFUSED(call, ...) \
  EXPECT_TRUE(::tessera::testing::refuses([&] { (void)(call); }, {__VA_ARGS__}))

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

/// Calls `f(index)` for each index of `shape`, in row-major order.
inline void for_each_index(const dims& shape, const std::function<void(const dims&)>& f) {
  dims index = dims::filled(shape.size(), 0);
  for (index_t left = shape.product(); left > 0; --left) {
    f(index);
    for (int axis = shape.size() - 1; axis >= 0 && ++index[axis] == shape[axis]; --axis) index[axis] = 0;
  }
}

template <class T>
struct naive {
  dims shape;
  std::vector<T> values;

  index_t offset(const dims& index) const {
    index_t result = 0;
    for (int axis = 0; axis < shape.size(); ++axis) result = result * shape[axis] + index[axis];
    return result;
  }
  const T& operator[](const dims& index) const { return values[offset(index)]; }
};

/// Folds an index into [0, extent) one reflection or period at a time; -1 if the mode has no element there.
inline index_t naive_border(index_t index, index_t extent, border mode) {
  while (index < 0 || index >= extent) {
    if (mode == border::constant || mode == border::crop) return -1;
    if (mode == border::nearest || extent == 1) return index < 0 ? 0 : extent - 1;
    if (mode == border::wrap) index += index < 0 ? extent : -extent;
    if (mode == border::reflect) index = index < 0 ? -1 - index : 2 * extent - 1 - index;
    if (mode == border::mirror) index = index < 0 ? -index : 2 * extent - 2 - index;
  }
  return index;
}

class dice {
 public:
  explicit dice(int seed) : engine_(seed) {}

  index_t between(index_t low, index_t high) {
    return low + static_cast<index_t>(engine_() % (high - low + 1));
  }

  dims shape(int rank, index_t longest) {
    dims result;
    for (int axis = 0; axis < rank; ++axis) result.push_back(between(1, longest));
    return result;
  }

  dims permutation(int rank) {
    dims order = dims::counting(0, rank);
    for (int i = 1; i < rank; ++i) std::swap(order[i], order[between(0, i)]);
    return order;
  }

  /// Floats are sevenths from -100 to 100, so that sums round; other types are random bytes.
  template <class T>
  naive<T> values(const dims& shape) {
    naive<T> result = {shape, std::vector<T>(shape.product())};
    if constexpr (std::is_floating_point_v<T>)
      for (T& value : result.values) value = static_cast<T>(between(-700, 700)) / 7;
    else
      for (std::byte& byte : std::as_writable_bytes(std::span(result.values))) byte = std::byte(engine_());
    return result;
  }

  /// The same values as a view with gaps, with reversed axes, and in another order in memory.
  template <class T>
  array<T> scattered(const naive<T>& dense, const execution& how) {
    const int rank = dense.shape.size();
    dims strides = dense.shape;
    index_t first = between(0, 3);
    index_t span = 1;
    for (const index_t axis : permutation(rank)) {
      const index_t step = between(0, 3) == 0 ? 2 : 1;
      strides[axis] = span * step * (between(0, 3) == 0 ? -1 : 1);
      if (strides[axis] < 0) first -= strides[axis] * (dense.shape[axis] - 1);
      span *= dense.shape[axis] * step + between(0, 1);
    }
    std::vector<T> memory(span + 3);
    for_each_index(dense.shape, [&](const dims& index) {
      memory[std::inner_product(index.begin(), index.end(), strides.begin(), first)] = dense[index];
    });
    const auto stored = array<T>::from(memory, {std::ssize(memory)}, how);
    kept_.push_back(stored.raw().owner);
    return array<T>::wrap(stored.data() + first, dense.shape, strides, how);
  }

 private:
  std::mt19937_64 engine_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace testing
}  // namespace tessera
