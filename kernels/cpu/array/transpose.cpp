// One thread transposes one piece through its cache, so that memory sees only long rows.
#include <cstring>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/steps.hpp"
#include "kernels/common/array/words.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/array/transpose.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/array/target-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE {

/// The words in 16 bytes, or 1 where vectors do not help.
template <class Word>
inline constexpr int square_side = HWY_TARGET == HWY_SCALAR ? 1 : 16 / sizeof(Word);

/// Interleaving each row with the one half a square below, log2(side) times, is a transpose.
template <class Word>
HWY_INLINE void transpose_square(const Word* from, [[maybe_unused]] index_t from_pitch, Word* to,
                                 [[maybe_unused]] index_t to_pitch) {
  constexpr int side = square_side<Word>;
  if constexpr (side == 1) {
    *to = *from;
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Full128<Word> d;
    hn::Vec<decltype(d)> rows[side];
    hn::Vec<decltype(d)> mixed[side];
    for (int i = 0; i < side; ++i) rows[i] = hn::LoadU(d, from + i * from_pitch);
    for (int round = 1; round < side; round *= 2) {
      for (int i = 0; i < side / 2; ++i) {
        mixed[2 * i] = hn::InterleaveLower(d, rows[i], rows[i + side / 2]);
        mixed[2 * i + 1] = hn::InterleaveUpper(d, rows[i], rows[i + side / 2]);
      }
      for (int i = 0; i < side; ++i) rows[i] = mixed[i];
    }
    for (int i = 0; i < side; ++i) hn::StoreU(rows[i], d, to + i * to_pitch);
#endif
  }
}

template <class Word>
struct transpose_tile {
  int pitch;

  void operator()(team group, tile<const Word, 2> in, tile<Word, 2> out) const {
    constexpr int side = square_side<Word>;
    const int rows = out.shape[0];
    const int columns = out.shape[1];
    if (rows < side || columns < side) return group.fill(out, in);

    Word* const staged = group.scratch<Word>(columns * pitch);
    for (int x = 0; x < columns; ++x) std::memcpy(staged + x * pitch, &in(0, x), rows * sizeof(Word));
    // The last square of a ragged edge overlaps the one before it.
    for (int top = 0; top < rows; top += side)
      for (int left = 0; left < columns; left += side) {
        const int y = detail::least(top, rows - side);
        const int x = detail::least(left, columns - side);
        transpose_square(staged + x * pitch + y, pitch, out.data + y * out.strides[0] + x, out.strides[0]);
      }
  }
};

void transpose(tile_job job, int word) {
  // An odd number of cache lines, so that the rows of a column fall into different sets.
  const int pitch = (ceil_div<int>(job.axes[0].piece * word, 64) | 1) * 64 / word;
  job.scratch_bytes = job.axes[1].piece * pitch * word;
  visit_word(word, [&]<class Word>(Word) { run_on_target<Word>(job, transpose_tile<Word>{pitch}); });
}

}  // namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::tiled::cpu {

HWY_EXPORT(transpose);
void transpose(tile_job job, int word) { HWY_DYNAMIC_DISPATCH(transpose)(job, word); }

}  // namespace tessera::kernels::tiled::cpu
#endif
