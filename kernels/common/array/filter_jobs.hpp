// What the host tells the filter kernels.
#pragma once
#include <cstdint>

#include <tessera/array/filters.hpp>

namespace tessera::kernels::tiled {

struct window_shape {
  int height;
  int width;
  int top;  ///< rows above the center
  int left;
  bool is_disk;

  /// Returns the shape of a piece together with its halo.
  TESSERA_DEVICE_INLINE per_axis<int, 2> around(const per_axis<int, 2>& piece) const {
    return {{piece[0] + height - 1, piece[1] + width - 1}};
  }
  TESSERA_DEVICE_INLINE per_axis<int, 2> corner() const { return {{top, left}}; }
  dims margin() const { return {height - 1, width - 1}; }
};

struct median_job {
  window_shape window;
  int area;
  border mode;
  double fill;
  /// Each row, and likewise each column, leaves out this many cells at both ends. A box leaves out none.
  std::uint8_t insets[max_median_window];
};

/// An `average` is center + sum(w * (x - center)). The other taps' weights add up to clearly less than 1, so
/// rounding cannot carry it outside the range of the values, and a constant image stays constant.
enum class fold_op { weighted_sum, average, minimum, maximum };

/// An `average`'s weights add up to this, so that their products with subnormals keep their digits.
inline constexpr float average_gain = 0x1p16;

/// A float32 mean of up to this many bytes rounds to the right integer.
inline constexpr index_t most_averaged_bytes = 1 << 15;

/// Calls `f(T{})` for an element type that the filters take.
template <class F>
auto visit_pixel(dtype type, F f) {
  if (type == dtype::uint8) return f(std::uint8_t{});
  if (type == dtype::uint16) return f(std::uint16_t{});
  if (type == dtype::float32) return f(float{});
  return f(double{});
}

struct alignas(16) tap {
  int offset;
  float narrow_weight;
  double weight;
};

/// Sets each cell of the plane at `target` to the fold of the cells at its taps' offsets.
struct pass {
  int target;
  int extra_rows;  ///< rows beyond the piece's own
  int first_tap;
  int taps;
};

/// Passes may work this far beyond a plane's last row.
inline constexpr int slack_rows = 4;

/// A team's scratch holds planes of one pitch: the padded input at 0, then the three named here.
struct pass_job {
  window_shape window;
  fold_op op;
  bool sums_in_float64;  ///< otherwise a weighted sum is a float32
  border mode;
  double fill;
  double divisor = 1;
  double headroom = 1;  ///< a power of two; no sum of finite pixels overflows once they are divided by it
  bool is_average;      ///< the weights are positive, none is above the center's, and `divisor` is their sum
  bool divides_by_coverage;  ///< the divisor is then the weight that lies inside the image
  int pitch;                 ///< a multiple of 64 bytes
  int row_folds;
  int totals;
  int coverage;
  int scratch_elements;
  int pass_count;
  const pass* passes;
  const tap* taps;

  /// Returns the size in bytes of the type in which the job computes.
  index_t total_size(dtype type) const {
    if (op == fold_op::minimum || op == fold_op::maximum) return size_of(type);
    return sums_in_float64 ? sizeof(double) : sizeof(float);
  }
};

}  // namespace tessera::kernels::tiled
