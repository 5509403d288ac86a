// The median of a small box by minima and maxima alone, which suits SIMD lanes and warps alike.
#pragma once
#include "kernels/common/array/median.hpp"
#include "kernels/common/array/tuning.hpp"

namespace tessera::kernels::tiled {

inline bool suits_network(const median_job& job, int size) {
  return !job.window.is_disk && job.window.height == size && job.window.width == size &&
         job.mode != border::crop;
}

template <class T, int Size>
struct network_median {
  using bits_t = typename ordered<T>::bits_t;
  static constexpr int area = Size * Size;

  median_job job;

  static detail::tile_job plan(const detail::chunking& in, const detail::strided& out,
                               const median_job& job) {
    const dims piece = fit_piece(in, pass_piece(out.how, job.window, sizeof(T)), job.window.margin());
    detail::tile_job tiles = plan_tiles(in, out, piece);
    tiles.scratch_bytes = scratch_size<T>(job.window.around({{int(piece[0]), int(piece[1])}}).product());
    return tiles;
  }

  TESSERA_DEVICE_INLINE void operator()(team group, tile<const T, 2> in, tile<T, 2> out) const {
    const tile<ordered<T>, 2> keys = load_keys(group, in, job);
    group.sync();
    group.fill(out, [=](int y, int x) {
      return ordered<T>::pixel(select(keys, y, x, std::make_integer_sequence<int, area>{}));
    });
  }

  template <int... Cell>
  TESSERA_DEVICE_INLINE static bits_t select(const tile<ordered<T>, 2>& keys, int y, int x,
                                             std::integer_sequence<int, Cell...>) {
    bits_t values[] = {keys(y + Cell / Size, x + Cell % Size).bits...};
    return forget_extremes<0, area / 2 + 2>(values);
  }

  /// Among more than half of the values, neither the least nor the greatest can be the median. So drop those
  /// two from [First, Last), take in the next value, and repeat until one is left.
  template <int First, int Last>
  TESSERA_DEVICE_INLINE static bits_t forget_extremes(bits_t* values) {
    constexpr int count = Last - First;
    bits_t* const open = values + First;
    // Pair the values; the least is then among the even places, and the greatest among the odd ones.
    [&]<int... I>(std::integer_sequence<int, I...>) {
      (order(open[2 * I], open[2 * I + 1]), ...);
      ((I > 0 ? order(open[0], open[2 * I]), order(open[2 * I + 1], open[1]) : void()), ...);
    }
    (std::make_integer_sequence<int, count / 2>{});
    if constexpr (count % 2 == 1) {
      order(open[0], open[count - 1]);
      order(open[count - 1], open[1]);
    }
    if constexpr (count == 3)
      return open[2];
    else
      return forget_extremes<First + 2, Last + 1>(values);
  }

  TESSERA_DEVICE_INLINE static void order(bits_t& low, bits_t& high) {
    const bits_t least = detail::least(low, high);
    high = detail::greatest(low, high);
    low = least;
  }
};

/// Calls `launch(T{}, median)` with the median that suits a type and a job.
template <template <class> class General, class Launch>
void visit_median(dtype type, const median_job& job, Launch launch) {
  visit_pixel(type, [&]<class T>(T pixel) {
    if (suits_network(job, 3)) return launch(pixel, network_median<T, 3>{job});
    if constexpr (sizeof(T) <= 4)
      if (suits_network(job, 5)) return launch(pixel, network_median<T, 5>{job});
    launch(pixel, General<T>{job});
  });
}

}  // namespace tessera::kernels::tiled
