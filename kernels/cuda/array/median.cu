#include <type_traits>

#include "kernels/common/array/network_median.hpp"
#include "kernels/common/array/ranked_median.hpp"
#include "kernels/common/array/steps.hpp"
#include "kernels/cuda/array/histogram_median.cuh"

namespace tessera::kernels::tiled::cuda {
namespace {

/// See ranked_median.hpp. A thread owns one column, and tests a block's cells one by one.
struct ranked_steps {
  static constexpr int digit_bits = 4;
  static constexpr int block = 32;
  static constexpr int columns = 1;

  __device__ static void slide(const median_job& job, const block_t* old_top, int pitch, const block_t* pivot,
                               std::uint16_t* below) {
    const block_t* const new_bottom = old_top + job.window.height * pitch;
    int change = 0;
    for (int column = 0; column < job.window.width; ++column) {
      const int inset = job.insets[column] * pitch;
      change += (new_bottom[column - inset] < *pivot) - (old_top[column + inset] < *pivot);
    }
    *below += change;
  }

  __device__ static unsigned members(const cell_t* cells, const window_shape& window, int y, int x) {
    unsigned mask = 0;
#pragma unroll 4
    for (int step = 0; step < block; ++step) {
      const int i = (step + team::member()) % block;  // lanes at different blocks still use different banks
      mask |= unsigned{covers(window, y, x, cells[i])} << i;
    }
    return mask;
  }

  __device__ static int count(unsigned mask) { return __popc(mask); }

  __device__ static int nth_member(unsigned mask, int n) {
    for (; n > 0; --n) mask &= mask - 1;
    return __ffs(mask) - 1;
  }
};

/// See network_median.hpp.
struct network_steps {
  static constexpr int windows(int) { return 2; }

  template <int Rows, class T, class Medians>
  TESSERA_DEVICE_INLINE static void fill(const tile<const T, 2>&, const tile<T, 2>& out, const window_shape&,
                                         Medians medians) {
    team::for_each(per_axis<int, 2>{{ceil_div(out.shape[0], Rows), out.shape[1]}}, [&](int band, int x) {
      const int y = band * Rows;
      const std::array<T, Rows> column = medians(y, x);
      for (int i = 0; i < Rows; ++i)
        if (y + i < out.shape[0]) out(y + i, x) = column[i];
    });
  }
};

template <class T>
using general_median = std::conditional_t<sizeof(T) == 1, histogram_median, ranked_median<T, ranked_steps>>;

}  // namespace

void median(const chunking& in, const strided& out, dtype type, const median_job& job) {
  visit_median<general_median, network_steps>(type, job, [&]<class T>(T, const auto& filter) {
    detail::run_tiles_on_gpu<T, 2, T, 2>(filter.plan(in, out, job), filter);
  });
}

}  // namespace tessera::kernels::tiled::cuda
