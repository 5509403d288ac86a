// A median for any element type, at a cost that grows with the window's width.
//
// This is Weiss's fast isotropic median filter (2025). The team sorts the cells of a piece once, and cuts the
// sorted list into blocks. Each column of windows then keeps a pivot block and the number of its cells in
// earlier blocks. Moving down a row changes that number only by the cells on the window's rim, and the new
// median lies a short walk along the list from the pivot.
//
// A back end supplies `Steps`:
//   digit_bits   bits sorted in one pass
//   block        cells in a block, one bit of a mask each
//   columns      columns that one member slides together
//   slide        updates the counts for a move down by one row
//   members      the mask of a block's cells that lie in a window
//   count        the number of set bits in a mask
//   nth_member   the position of a mask's nth set bit
#pragma once

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/median.hpp"
#include "kernels/common/array/tuning.hpp"

namespace tessera::kernels::tiled {

/// A cell's place among the keys: the row in the upper half, and the column in the lower.
using cell_t = std::int32_t;
using block_t = std::int16_t;

TESSERA_DEVICE_INLINE cell_t cell_at(int y, int x) { return y << 16 | x; }
TESSERA_DEVICE_INLINE int row_of(cell_t cell) { return cell >> 16; }
TESSERA_DEVICE_INLINE int column_of(cell_t cell) { return cell & 0xffff; }

/// Returns whether the window with its corner at (y, x) holds the cell.
TESSERA_DEVICE_INLINE bool covers(const window_shape& window, int y, int x, cell_t cell) {
  const unsigned row = row_of(cell) - y;
  const unsigned column = column_of(cell) - x;
  if (!window.is_disk)
    return row < static_cast<unsigned>(window.height) && column < static_cast<unsigned>(window.width);
  const int dy = row - window.top;
  const int dx = column - window.left;
  return dy * dy + dx * dx <= window.top * window.top;
}

template <class T, class Steps>
struct ranked_median {
  static constexpr int digits = 1 << Steps::digit_bits;
  static constexpr cell_t in_no_window = 0x3fff3fff;

  median_job job;

  static detail::tile_job plan(const detail::chunking& in, const detail::strided& out,
                               const median_job& job) {
    detail::tile_job tiles = plan_tiles(in, out, ranked_median_piece(out.how, job.window));
    tiles.team_size = out.how.device.is_cuda() ? max_team_size : 1;
    const index_t cells = job.window.around({{int(tiles.axes[0].piece), int(tiles.axes[1].piece)}}).product();
    tiles.scratch_bytes = scratch_size<T>(cells) + 2 * scratch_size<cell_t>(cells + Steps::block) +
                          scratch_size<int>(digits * tiles.team_size);
    return tiles;
  }

  TESSERA_DEVICE_INLINE void operator()(team group, tile<const T, 2> in, tile<T, 2> out) const {
    const tile<ordered<T>, 2> keys = load_keys(group, in, job);
    const int cells = keys.shape.product();
    const int pitch = keys.shape[1];
    cell_t* sorted = group.scratch<cell_t>(cells + Steps::block);
    cell_t* spare = group.scratch<cell_t>(cells + Steps::block);
    int* const counts = group.scratch<int>(digits * group.size());

    group.for_each(keys.shape, [=](int y, int x) { sorted[y * pitch + x] = cell_at(y, x); });
    for (int shift = 0; shift < ordered<T>::width; shift += Steps::digit_bits) {
      sort_by_digit(group, sorted, spare, cells, counts, [=](cell_t cell) -> int {
        return keys.data[row_of(cell) * pitch + column_of(cell)].bits >> shift & (digits - 1);
      });
      cell_t* const result = spare;
      spare = sorted;
      sorted = result;
    }

    block_t* const blocks = reinterpret_cast<block_t*>(spare);
    group.for_each(Steps::block, [=](int i) { sorted[cells + i] = in_no_window; });
    group.for_each(
        cells, [=](int i) { blocks[row_of(sorted[i]) * pitch + column_of(sorted[i])] = i / Steps::block; });
    group.sync();

    // If the team has more members than strips of columns, the rows are split into bands too.
    const window_counter counter(in, job);
    const int strips = ceil_div(out.shape[1], Steps::columns);
    const int band = ceil_div(out.shape[0], detail::greatest(group.size() / strips, 1));
    group.for_each(strips * ceil_div(out.shape[0], band), [&](int task) {
      const int top = task / strips * band;
      const int left = task % strips * Steps::columns;
      const int columns = Steps::columns == 1 ? 1 : detail::least(Steps::columns, out.shape[1] - left);
      block_t pivots[Steps::columns] = {};
      std::uint16_t below[Steps::columns] = {};
      int counted[Steps::columns] = {};
      for (int y = top; y < detail::least(top + band, out.shape[0]); ++y) {
        if (y > top) Steps::slide(job, blocks + (y - 1) * pitch + left, pitch, pivots, below);
        for (int i = 0; i < columns; ++i) {
          const int x = left + i;
          counted[i] = y == top ? counter.count(y, x) : counted[i] + counter.change(y, x);
          const cell_t median = walk_to(counted[i] / 2, sorted, y, x, pivots[i], below[i]);
          out(y, x) = ordered<T>::pixel(keys(row_of(median), column_of(median)).bits);
        }
      }
    });
  }

  /// Runs one stable pass of an LSD radix sort. Each member counts and places a run of the list.
  template <class Digit>
  TESSERA_DEVICE_INLINE static void sort_by_digit(const team& group, const cell_t* from, cell_t* to,
                                                  int cells, int* counts, Digit digit_of) {
    const int run = ceil_div(cells, group.size()) | 1;  // odd, so that a warp's runs start in different banks
    const int first = group.member() * run;
    const int last = detail::least(first + run, cells);
    int* const own = counts + group.member();
    for (int digit = 0; digit < digits; ++digit) own[digit * group.size()] = 0;
    group.sync();
    for (int i = first; i < last; ++i) ++own[digit_of(from[i]) * group.size()];
    group.sync();

    int* const segment = counts + group.member() * digits;
    int total = 0;
    for (int i = 0; i < digits; ++i) total += segment[i];
    total = group.exclusive_sum(total);
    for (int i = 0; i < digits; ++i) {
      const int count = segment[i];
      segment[i] = total;
      total += count;
    }
    group.sync();

    for (int i = first; i < last; ++i) to[own[digit_of(from[i]) * group.size()]++] = from[i];
    group.sync();
  }

  /// Moves the pivot to the block that holds the window's cell of rank `rank`, and returns that cell.
  TESSERA_DEVICE_INLINE cell_t walk_to(int rank, const cell_t* sorted, int y, int x, block_t& pivot,
                                       std::uint16_t& cells_below) const {
    int block = pivot;
    int below = cells_below;
    const auto members = [&] { return Steps::members(sorted + block * Steps::block, job.window, y, x); };
    decltype(members()) mask;
    if (below > rank) {
      do {
        --block;
        mask = members();
        below -= Steps::count(mask);
      } while (below > rank);
    } else {
      for (; below + Steps::count(mask = members()) <= rank; ++block) below += Steps::count(mask);
    }
    pivot = block;
    cells_below = below;
    return sorted[block * Steps::block + Steps::nth_member(mask, rank - below)];
  }
};

}  // namespace tessera::kernels::tiled
