// The median of bytes by a sliding histogram (Huang, Yang and Tang, 1979). A thread goes down one column.
//
//   shared      keys[rows][columns]        the piece and its surroundings
//   shared      counts[256][threads / 2]   two threads' 16-bit counts in a word
//   registers   median, below              the last median, and the window's cells under it
//
// A thread's counts all lie in its own bank, and a warp reads adjacent keys, so nothing conflicts whatever
// the image. Updates are atomic because nobody waits for an atomic: they need no load, and no order.
#pragma once
#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/median.hpp"
#include "kernels/common/array/tuning.hpp"

namespace tessera::kernels::tiled::cuda {

class column_histogram {
 public:
  static constexpr int bins = 256;

  __device__ explicit column_histogram(unsigned* counts)
      : pitch_(team::size() / 2),
        shift_(team::member() < pitch_ ? 0 : 16),
        counts_(counts + team::member() % pitch_) {}

  __device__ void add(int key) {
    atomicAdd(counts_ + key * pitch_, 1U << shift_);
    below_ += key < median_;
  }
  __device__ void remove(int key) {
    atomicAdd(counts_ + key * pitch_, ~0U << shift_);
    below_ -= key < median_;
  }

  /// Walks from the last answer to the key of rank `rank`.
  __device__ int select(int rank) {
    while (below_ > rank) below_ -= count(--median_);
    for (int here = count(median_); below_ + here <= rank; here = count(++median_)) below_ += here;
    return median_;
  }

 private:
  __device__ int count(int key) const {
    return static_cast<volatile unsigned*>(counts_)[key * pitch_] >> shift_ & 0xffff;
  }

  int pitch_;
  int shift_;
  unsigned* counts_;
  int median_ = 0;
  int below_ = 0;
};

struct histogram_median {
  median_job job;

  static detail::tile_job plan(const detail::chunking& in, const detail::strided& out,
                               const median_job& job) {
    detail::tile_job tiles = plan_tiles(in, out, histogram_median_piece(job.window));
    const per_axis<int, 2> piece = {{int(tiles.axes[0].piece), int(tiles.axes[1].piece)}};
    tiles.team_size = round_up(piece[1], 64);
    tiles.scratch_bytes = scratch_size<std::uint8_t>(job.window.around(piece).product()) +
                          scratch_size<unsigned>(column_histogram::bins * tiles.team_size / 2);
    return tiles;
  }

  __device__ void operator()(team group, tile<const std::uint8_t, 2> in, tile<std::uint8_t, 2> out) const {
    const int words = column_histogram::bins * group.size() / 2;
    unsigned* const counts = group.scratch<unsigned>(words);
    const auto keys = load_keys(group, in, job);
    group.for_each(words, [=](int i) { counts[i] = 0; });
    group.sync();

    const int x = group.member();
    if (x >= out.shape[1]) return;
    const int height = job.window.height;
    const int width = job.window.width;
    const int pitch = keys.shape[1];
    const window_counter counter(in, job);
    column_histogram histogram(counts);

    for (int row = 0; row < height; ++row)
      for (int column = job.insets[row]; column < width - job.insets[row]; ++column)
        histogram.add(keys.data[row * pitch + x + column].bits);
    int cells = counter.count(0, x);
    out(0, x) = histogram.select(cells / 2);

    for (int y = 1; y < out.shape[0]; ++y) {
      const auto* const old_top = keys.data + (y - 1) * pitch + x;
      const auto* const new_bottom = old_top + height * pitch;
      // Loads come first, in batches: the compiler cannot move one above an atomic on the same memory.
      constexpr int batch = 8;
      const auto exchange = [&]<int Columns>(int first) {
        int entering[Columns];
        int leaving[Columns];
        for (int i = 0; i < Columns; ++i) {
          const int inset = job.insets[first + i] * pitch;
          entering[i] = new_bottom[first + i - inset].bits;
          leaving[i] = old_top[first + i + inset].bits;
        }
        for (int i = 0; i < Columns; ++i) {
          histogram.remove(leaving[i]);
          histogram.add(entering[i]);
        }
      };
      int column = 0;
#pragma unroll 1
      for (; column + batch <= width; column += batch) exchange.template operator()<batch>(column);
#pragma unroll 1
      for (; column < width; ++column) exchange.template operator()<1>(column);
      cells += counter.change(y, x);
      out(y, x) = histogram.select(cells / 2);
    }
  }
};

}  // namespace tessera::kernels::tiled::cuda
