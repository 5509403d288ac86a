#include <bit>
#include <functional>

#include "kernels/common/array/network_median.hpp"
#include "kernels/common/array/ranked_median.hpp"
#include "kernels/common/array/steps.hpp"

#include "kernels/cpu/array/prefetcher.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/array/median.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/array/box_median-inl.hpp"
#include "kernels/cpu/array/target-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE {

/// See ranked_median.hpp. A lane is a column while sliding, and a cell of a block while walking.
struct ranked_steps {
  static constexpr hn::CappedTag<block_t, 32> i16 = {};
  static constexpr int digit_bits = 8;
  static constexpr int block = 64;
  static constexpr int columns = hn::MaxLanes(i16);

  static void slide(const median_job& job, const block_t* old_top, int pitch, const block_t* pivots,
                    std::uint16_t* below) {
    const block_t* const new_bottom = old_top + job.window.height * pitch;
    const auto pivot = hn::LoadU(i16, pivots);
    auto change = hn::Zero(i16);
    for (int column = 0; column < job.window.width; ++column) {
      const int inset = job.insets[column] * pitch;
      // The sign of a difference is -1 for a cell below the pivot.
      const auto entering = hn::BroadcastSignBit(hn::LoadU(i16, new_bottom + column - inset) - pivot);
      const auto leaving = hn::BroadcastSignBit(hn::LoadU(i16, old_top + column + inset) - pivot);
      change = change + (leaving - entering);
    }
    const hn::RebindToUnsigned<decltype(i16)> u16;
    hn::StoreU(hn::LoadU(u16, below) + hn::BitCast(u16, change), u16, below);
  }

  static std::uint64_t members(const cell_t* cells, const window_shape& window, int y, int x) {
    std::uint64_t mask = 0;
#if HWY_TARGET == HWY_SCALAR
    for (int i = 0; i < block; ++i) mask |= std::uint64_t{covers(window, y, x, cells[i])} << i;
#else
    // This is `covers`, applied to a cell's row and column at once.
    constexpr hn::CappedTag<cell_t, 16> i32;
    constexpr hn::Repartition<std::int16_t, decltype(i32)> signed_pairs;
    constexpr hn::Repartition<std::uint16_t, decltype(i32)> pairs;
    const auto pair = [&](auto d, int row, int column)
                          HWY_ATTR { return hn::BitCast(d, hn::Set(i32, cell_at(row, column))); };
    const auto collect = [&](auto test) HWY_ATTR {
      for (int i = 0; i < block; i += hn::MaxLanes(i32)) {
        std::uint16_t bits = 0;
        hn::StoreMaskBits(i32, test(hn::Load(i32, cells + i)), reinterpret_cast<std::uint8_t*>(&bits));
        mask |= std::uint64_t{bits} << i;
      }
    };
    if (window.is_disk) {
      collect([&](auto some) HWY_ATTR {
        const auto offset =
            hn::BitCast(signed_pairs, some) - pair(signed_pairs, y + window.top, x + window.left);
        auto odd = hn::Zero(i32);
        const auto even = hn::ReorderWidenMulAccumulate(i32, offset, offset, hn::Zero(i32), odd);
        return hn::RearrangeToOddPlusEven(even, odd) < hn::Set(i32, window.top * window.top + 1);
      });
    } else {
      collect([&](auto some) HWY_ATTR {
        const auto offset = hn::BitCast(pairs, some) - pair(pairs, y, x);
        const auto excess = hn::SaturatedSub(offset, pair(pairs, window.height - 1, window.width - 1));
        return hn::BitCast(i32, excess) == hn::Zero(i32);
      });
    }
#endif
    return mask;
  }

  static int count(std::uint64_t mask) { return std::popcount(mask); }

  static int nth_member(std::uint64_t mask, int n) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
    return std::countr_zero(_pdep_u64(std::uint64_t{1} << n, mask));
#else
    for (; n > 0; --n) mask &= mask - 1;
    return std::countr_zero(mask);
#endif
  }
};

/// See network_median.hpp. The compiler turns the loop over a line's lanes into vectors.
struct network_steps {
  static constexpr int windows(int size) { return size == 3 ? 8 : 4; }

  template <int Rows, class T, class Medians>
  static void fill(const tile<const T, 2>& in, tile<T, 2> out, const window_shape& window, Medians medians) {
    constexpr int lanes = line_bytes / sizeof(T);
    const auto fill_lines = [medians](int y, int x, T* to, index_t stride) TESSERA_INLINE_LAMBDA {
      const auto fill_lane = [=](int lane) TESSERA_INLINE_LAMBDA {
        const std::array<T, Rows> column = medians(y, x + lane);
        for (int i = 0; i < Rows; ++i) to[i * stride + lane] = column[i];
      };
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane) fill_lane(lane);
    };
    const int width = std::min(out.shape[1], lanes);
    prefetcher input = next_input(in, window);
    for (int y = 0; y < out.shape[0]; y += Rows) {
      const int height = std::min(out.shape[0] - y, Rows);
      const bool fits = height == Rows && width == lanes && out.strides[1] == 1;
      for (int next = 0; next < out.shape[1]; next += lanes) {
        const int x = std::min(next, out.shape[1] - width);  // the last lines overlap those before
        input.advance<Rows>();
        T spare[Rows * lanes];
        fill_lines(y, x, fits ? &out(y, x) : spare, fits ? out.strides[0] : lanes);
        if (!fits)
          map_cells(team(nullptr, 0), tile<T, 2>::dense(spare, {{height, width}}, lanes),
                    out.part({{y, x}}, {{height, width}}), std::identity{});
      }
    }
  }
};

template <class T>
using general_median = ranked_median<T, ranked_steps>;

void median(const chunking& in, const strided& out, dtype type, const median_job& job) {
  const auto run = [&]<class T>(T, const auto& filter) {
    run_on_target<T>(filter.plan(in, out, job), filter);
  };
  // On narrower vectors the box median's 256 bins take longer than the ranked median does.
  if constexpr (hn::MaxLanes(hn::ScalableTag<std::uint8_t>()) >= 32)
    if (type == dtype::uint8 && !job.window.is_disk && !suits_network(job, 3) && !suits_network(job, 5))
      return job.area < 256 ? run(std::uint8_t{}, box_median<std::uint8_t>{job})
                            : run(std::uint8_t{}, box_median<std::uint16_t>{job});
  visit_median<general_median, network_steps>(type, job, run);
}

}  // namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::tiled::cpu {

HWY_EXPORT(median);
void median(const chunking& in, const strided& out, dtype type, const median_job& job) {
  HWY_DYNAMIC_DISPATCH(median)(in, out, type, job);
}

}  // namespace tessera::kernels::tiled::cpu
#endif
