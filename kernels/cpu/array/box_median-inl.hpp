// The median of bytes in a box, in constant time for each pixel (Perreault and Hebert, 2007).
//
// Each column of a piece keeps a cumulative histogram of the rows under the window: bin b counts the cells up
// to b. The window's own lives in registers, and gains and loses one column's for each pixel. The median is
// the number of its bins that do not exceed the rank, so nothing branches.
#if defined(TESSERA_CPU_BOX_MEDIAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_BOX_MEDIAN_INL
#undef TESSERA_CPU_BOX_MEDIAN_INL
#else
#define TESSERA_CPU_BOX_MEDIAN_INL
#endif

#include <algorithm>
#include <array>

#include "kernels/common/array/median.hpp"
#include "kernels/common/array/tuning.hpp"
#include "kernels/cpu/array/target-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE {

/// `Count` holds the window's area.
template <class Count>
struct box_median {
  using byte = std::uint8_t;
  static constexpr int bins = 256;
  static constexpr hn::CappedTag<byte, line_bytes> bytes = {};
  static constexpr hn::Repartition<Count, decltype(bytes)> counts = {};
  static constexpr int lanes = hn::MaxLanes(counts);

  median_job job;

  static tile_job plan(const chunking& in, const strided& out, const median_job& job) {
    const dims piece = fit_piece(in, box_median_piece(job.window), job.window.margin());
    const index_t width = piece[1] + job.window.width - 1;
    tile_job tiles = plan_tiles(in, out, piece);
    tiles.scratch_bytes = scratch_size<byte>((piece[0] + job.window.height - 1) * width) +
                          scratch_size<byte>(width * bins) + scratch_size<int>(piece[1]);
    return tiles;
  }

  HWY_INLINE void operator()(team group, tile<const byte, 2> in, tile<byte, 2> out) const {
    const tile<ordered<byte>, 2> keys = load_keys(group, in, job);
    const int height = job.window.height;
    const int width = job.window.width;
    const index_t all_bins = index_t{keys.shape[1]} * bins;
    byte* const columns = group.scratch<byte>(all_bins);
    std::fill_n(columns, all_bins, 0);
    for (int y = 0; y < height - 1; ++y)
      for (index_t x = 0; x < keys.shape[1]; ++x) exchange(columns + x * bins, keys(y, x).bits, bins);

    const window_counter counter(in, job);
    int* const cells = group.scratch<int>(out.shape[1]);
    for (int x = 0; x < out.shape[1]; ++x) cells[x] = counter.count(0, x);
    for (int y = 0; y < out.shape[0]; ++y) {
      if (y > 0 && job.mode == border::crop)
        for (int x = 0; x < out.shape[1]; ++x) cells[x] += counter.change(y, x);
      slide(columns, width, &keys(y + height - 1, 0), y > 0 ? &keys(y - 1, 0) : nullptr, cells,
            out.part({{y, 0}}, {{1, out.shape[1]}}));
    }
  }

 private:
  /// Moves the columns down by a row of keys, and the window along them. It takes its arguments by value,
  /// since a store of bytes might otherwise change any of them.
  static HWY_INLINE void slide(byte* columns, index_t width, const ordered<byte>* entering,
                               const ordered<byte>* leaving, const int* cells, tile<byte, 2> medians) {
    hn::Vec<decltype(counts)> window[bins / lanes];
    for (auto& part : window) part = hn::Zero(counts);
    for (index_t right = 0, x = 1 - width; x < medians.shape[1]; ++right, ++x) {
      exchange(columns + right * bins, entering[right].bits, leaving != nullptr ? leaving[right].bits : bins);
      for (index_t v = 0; v < bins / lanes; ++v) window[v] += load(columns + right * bins + v * lanes);
      if (x < 0) continue;

      const auto above_rank = hn::Set(counts, (cells[x] >> 1) + 1);
      std::size_t median = 0;
      for (index_t v = 0; v < bins / lanes; ++v) {
        median += hn::CountTrue(counts, window[v] < above_rank);
        window[v] -= load(columns + x * bins + v * lanes);
      }
      medians(0, x) = median;
    }
  }

  /// The cumulative histogram of one cell of value v begins at `bins - v`. v = `bins` gives an empty one.
  static constexpr std::array<byte, 2 * std::size_t{bins}> single = [] {
    std::array<byte, 2 * std::size_t{bins}> step = {};
    std::fill(step.begin() + bins, step.end(), 1);
    return step;
  }();

  static HWY_INLINE void exchange(byte* column, index_t entering, index_t leaving) {
    const byte* const gain = &single[bins - entering];
    const byte* const loss = &single[bins - leaving];
    for (std::size_t bin = 0; bin < bins; bin += hn::MaxLanes(bytes))
      hn::Store(hn::Load(bytes, column + bin) + hn::LoadU(bytes, gain + bin) - hn::LoadU(bytes, loss + bin),
                bytes, column + bin);
  }

  static HWY_INLINE auto load(const byte* from) {
    if constexpr (sizeof(Count) == 1)
      return hn::Load(bytes, from);
    else
      return hn::PromoteTo(counts, hn::Load(hn::Rebind<byte, decltype(counts)>(), from));
  }
};

}  // namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
