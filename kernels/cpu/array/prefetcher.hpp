// A piece is copied in, worked on and copied out. Without prefetching, memory would idle during the work.
#pragma once
#include <algorithm>
#include <cstdint>

#include "kernels/common/array/filter_jobs.hpp"
#include "kernels/common/array/staging.hpp"

namespace tessera::kernels::tiled::cpu {

/// Brings a box of an image into the cache, a few lines at a time.
class prefetcher {
 public:
  /// The box has its corner at (y, x) of `image`, and is cut to what that sees.
  template <class T>
  TESSERA_DEVICE_INLINE prefetcher(const tile<T, 2>& image, index_t y, index_t x, per_axis<int, 2> shape)
      : stride_(image.strides[0] * sizeof(T)) {
    const index_t top = std::max(y, image.begin[0]);
    const index_t left = std::max(x, image.begin[1]);
    const index_t rows = std::min(y + shape[0], image.end[0]) - top;
    if (rows <= 0 || image.strides[1] != 1) return;
    row_ = reinterpret_cast<const char*>(&image(top, left));
    rows_ = rows;
    width_ = (std::min(x + shape[1], image.end[1]) - left) * sizeof(T);
  }

  bool is_done() const { return rows_ == 0; }

  template <int Lines>
  TESSERA_DEVICE_INLINE void advance() {
    if (is_done()) return;
    for (int i = 0; i < Lines; ++i) __builtin_prefetch(row_ + std::min(done_ + i * line_bytes, width_ - 1));
    done_ += Lines * line_bytes;
    if (done_ < width_) return;
    done_ = 0;
    if (--rows_ > 0) row_ += stride_;
  }

 private:
  const char* row_ = nullptr;
  index_t stride_;
  int rows_ = 0;
  int width_ = 0;
  int done_ = 0;
};

/// Returns a prefetcher for the piece after `in`: the one to its right, or else the first one below.
template <class T>
TESSERA_DEVICE_INLINE prefetcher next_input(const tile<const T, 2>& in, const window_shape& window) {
  const bool is_rightmost = in.shape[1] >= in.end[1];
  const bool is_last = is_rightmost && in.shape[0] >= in.end[0];
  return {in, (is_rightmost ? in.shape[0] : 0) - window.top,
          (is_rightmost ? in.begin[1] : in.shape[1]) - window.left,
          is_last ? per_axis<int, 2>{} : window.around(in.shape)};
}

}  // namespace tessera::kernels::tiled::cpu
