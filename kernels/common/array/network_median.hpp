// Separable sorting networks (Adams, 2021) find a small box's median by minima and maxima alone.
//
// Each row of a window is sorted once, for all the windows above and below that hold it. Two such neighbours
// share all their rows but one, and those are merged once for both. The compiler drops each comparison that
// no median depends on.
//
// A back end supplies `Steps`:
//   windows   how many of a size a lane takes together, one below the other; an even number
//   fill      sets `out(y + i, x)` to `medians(y, x)[i]`, for each y that this number divides
#pragma once
#include <array>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/median.hpp"
#include "kernels/common/array/tuning.hpp"

namespace tessera::kernels::tiled {

inline bool suits_network(const median_job& job, int size) {
  return !job.window.is_disk && job.window.height == size && job.window.width == size &&
         job.mode != border::crop;
}

/// Returns every second value, from `First` on.
template <int First, class Key, std::size_t Count>
TESSERA_DEVICE_INLINE auto alternate(const std::array<Key, Count>& values) {
  std::array<Key, (Count + 1 - First) / 2> picked = {};
  for (int i = 0; i < std::ssize(picked); ++i) picked[i] = values[First + 2 * i];
  return picked;
}

/// Merges two sorted lists by Batcher's odd-even network (1968).
template <class Key, std::size_t A, std::size_t B>
TESSERA_DEVICE_INLINE std::array<Key, A + B> merge(const std::array<Key, A>& a, const std::array<Key, B>& b) {
  if constexpr (A == 0) {
    return b;
  } else if constexpr (B == 0) {
    return a;
  } else if constexpr (A + B == 2) {
    return {detail::least(a[0], b[0]), detail::greatest(a[0], b[0])};
  } else {
    const auto evens = merge(alternate<0>(a), alternate<0>(b));
    const auto odds = merge(alternate<1>(a), alternate<1>(b));
    std::array<Key, A + B> merged = {evens.front()};
    constexpr int pairs = (A + B - 1) / 2;
    for (int i = 0; i < pairs; ++i) {
      merged[2 * i + 1] = detail::least(odds[i], evens[i + 1]);
      merged[2 * i + 2] = detail::greatest(odds[i], evens[i + 1]);
    }
    if constexpr ((A + B) % 2 == 0) merged.back() = A % 2 == 0 ? odds.back() : evens.back();
    return merged;
  }
}

/// Merges the `Count` sorted lists `list(first)`, `list(first + 1)`, ...
template <int Count, class List>
TESSERA_DEVICE_INLINE decltype(auto) merge_all(const List& list, int first = 0) {
  if constexpr (Count == 1)
    return list(first);
  else
    return merge(merge_all<Count / 2>(list, first), merge_all<Count - Count / 2>(list, first + Count / 2));
}

/// Returns the median of two sorted lists together, of which `many` holds more than half.
template <class Key, std::size_t Many, std::size_t Few>
TESSERA_DEVICE_INLINE Key median_of(const std::array<Key, Many>& many, const std::array<Key, Few>& few) {
  constexpr int rank = (Many + Few) / 2;
  Key median = many[rank];
  for (int i = 0; i < std::ssize(few); ++i)
    median = detail::least(median, detail::greatest(many[rank - 1 - i], few[i]));
  return median;
}

template <class T, int Size, class Steps>
struct network_median {
  static constexpr int windows = Steps::windows(Size);

  median_job job;

  /// The keys' rows start on cache lines, and leave room for the lanes and rows beyond a piece's last.
  TESSERA_DEVICE_INLINE static per_axis<int, 2> padded_shape(int rows, int columns) {
    return {{round_up(rows, windows) + Size, round_up(columns + Size - 1, line_bytes / sizeof(T))}};
  }

  static detail::tile_job plan(const detail::chunking& in, const detail::strided& out,
                               const median_job& job) {
    const dims piece =
        fit_piece(in, network_median_piece(out.how, in.plan[1], sizeof(T)), job.window.margin());
    detail::tile_job tiles = plan_tiles(in, out, piece);
    tiles.scratch_bytes = scratch_size<T>(padded_shape(piece[0], piece[1]).product());
    return tiles;
  }

  TESSERA_DEVICE_INLINE void operator()(team group, tile<const T, 2> in, tile<T, 2> out) const {
    const per_axis<int, 2> taken = padded_shape(in.shape[0], in.shape[1]);
    ordered<T>* const keys = group.scratch<ordered<T>>(taken.product());
    const index_t pitch = taken[1];
    load_keys(group, in, job, tile<ordered<T>, 2>::dense(keys, job.window.around(in.shape), pitch));
    group.sync();
    Steps::template fill<windows>(in, out, job.window, [keys, pitch](int y, int x) TESSERA_INLINE_LAMBDA {
      return medians(keys + y * pitch + x, pitch, std::make_integer_sequence<int, windows + Size - 1>{},
                     std::make_integer_sequence<int, windows>{});
    });
  }

  /// Returns the medians of the window with its corner at `keys`, and of the windows below it.
  template <int... Row, int... Window>
  TESSERA_DEVICE_INLINE static std::array<T, windows> medians(const ordered<T>* keys, index_t pitch,
                                                              std::integer_sequence<int, Row...>,
                                                              std::integer_sequence<int, Window...>) {
    const std::array rows = {
        merge_all<Size>([&](int i) { return std::array{keys[Row * pitch + i].bits}; })...};
    // Windows 2 p and 2 p + 1 have the same merge, which the compiler computes once.
    const auto row = [&](int i) -> const auto& { return rows[i]; };
    return {ordered<T>::pixel(
        median_of(merge_all<Size - 1>(row, Window | 1), rows[Window + Window % 2 * (Size - 1)]))...};
  }
};

/// Calls `launch(T{}, median)` with the median that suits a type and a job.
template <template <class> class General, class NetworkSteps, class Launch>
void visit_median(dtype type, const median_job& job, Launch launch) {
  visit_pixel(type, [&]<class T>(T pixel) {
    if (suits_network(job, 3)) return launch(pixel, network_median<T, 3, NetworkSteps>{job});
    if constexpr (sizeof(T) <= 4)
      if (suits_network(job, 5)) return launch(pixel, network_median<T, 5, NetworkSteps>{job});
    launch(pixel, General<T>{job});
  });
}

}  // namespace tessera::kernels::tiled
