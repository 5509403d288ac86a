// What all medians share: keys that sort as integers, and the rank that is wanted near an edge.
#pragma once
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/filter_jobs.hpp"
#include "kernels/common/array/staging.hpp"

namespace tessera::kernels::tiled {

/// A pixel as an unsigned integer of the same order. Floats take IEEE 754's total order, with one NaN last.
template <class T>
struct ordered {
  using bits_t = typename std::conditional_t<
      std::is_integral_v<T>, std::type_identity<T>,
      std::conditional<sizeof(T) == sizeof(std::uint32_t), std::uint32_t, std::uint64_t>>::type;
  static constexpr int width = 8 * sizeof(T);
  static constexpr bits_t sign = bits_t{1} << (width - 1);

  bits_t bits;

  ordered() = default;
  TESSERA_DEVICE_INLINE explicit ordered(T pixel) : bits(__builtin_bit_cast(bits_t, with_fixed_nan(pixel))) {
    if constexpr (!std::is_integral_v<T>) bits ^= -(bits >> (width - 1)) | sign;
  }
  TESSERA_DEVICE_INLINE static T pixel(bits_t bits) {
    if constexpr (!std::is_integral_v<T>) bits ^= ((bits >> (width - 1)) - 1) | sign;
    return __builtin_bit_cast(T, bits);
  }
};

/// Loads the keys of a piece and its surroundings. Call `sync` before reading.
/// Cropped cells get the highest key: they sort last, so lowering the rank is all it takes to leave them out.
template <class T>
TESSERA_DEVICE_INLINE void load_keys(const team& group, const tile<const T, 2>& in, const median_job& job,
                                     const tile<ordered<T>, 2>& keys) {
  ordered<T> fill(static_cast<T>(job.fill));
  if (job.mode == border::crop) fill.bits = std::numeric_limits<decltype(fill.bits)>::max();
  stage(group, in, keys, job.window.corner(), job.mode, fill);
}

/// Does the same into dense scratch, which it takes from the team.
template <class T>
TESSERA_DEVICE_INLINE tile<ordered<T>, 2> load_keys(team& group, const tile<const T, 2>& in,
                                                    const median_job& job) {
  const per_axis<int, 2> shape = job.window.around(in.shape);
  const auto keys = tile<ordered<T>, 2>::dense(group.scratch<ordered<T>>(shape.product()), shape);
  load_keys(group, in, job, keys);
  return keys;
}

/// Counts the cells of a window that take part. The window of (y, x) has its corner there among the keys.
class window_counter {
 public:
  template <class T>
  TESSERA_DEVICE_INLINE window_counter(const tile<const T, 2>& in, const median_job& job) : job_(job) {
    const per_axis<int, 2> shape = job.window.around(in.shape);
    for (int axis = 0; axis < 2; ++axis) {
      begin_[axis] = detail::greatest<index_t>(in.begin[axis] + job.window.corner()[axis], 0);
      end_[axis] = detail::least<index_t>(in.end[axis] + job.window.corner()[axis], shape[axis]);
      is_cropped_ |= job.mode == border::crop && end_[axis] - begin_[axis] < shape[axis];
    }
  }

  TESSERA_DEVICE_INLINE int count(int y, int x) const {
    if (!is_cropped_) return job_.area;
    int cells = 0;
    for (int row = detail::greatest(begin_[0] - y, 0); row < detail::least(end_[0] - y, job_.window.height);
         ++row)
      cells += in_row(row, x);
    return cells;
  }

  /// Returns count(y, x) - count(y - 1, x).
  TESSERA_DEVICE_INLINE int change(int y, int x) const {
    return is_cropped_ ? in_row(begin_[0] - y, x) - in_row(end_[0] - y, x) : 0;
  }

 private:
  TESSERA_DEVICE_INLINE int in_row(int row, int x) const {
    if (row < 0 || row >= job_.window.height) return 0;
    const int inset = job_.insets[row];
    return detail::least(x + job_.window.width - inset, end_[1]) - detail::greatest(x + inset, begin_[1]);
  }

  const median_job& job_;
  per_axis<int, 2> begin_;
  per_axis<int, 2> end_;
  bool is_cropped_ = false;
};

}  // namespace tessera::kernels::tiled
