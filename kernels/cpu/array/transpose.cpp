// One thread transposes one piece through its cache, so that memory sees only long rows.
#include <cstring>

#include <hwy/cache_control.h>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/steps.hpp"
#include "kernels/common/array/tuning.hpp"
#include "kernels/common/array/words.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/array/transpose.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/array/target-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE {

inline constexpr int cache_line = 64;

/// A square's side is the number of words in 16 bytes, or 1 where vectors do not help.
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

/// Copies whole cache lines past the caches, which saves reading the lines that are overwritten.
HWY_INLINE void stream_bytes(std::uint8_t* to, const std::uint8_t* from, std::size_t bytes) {
  const std::size_t head = detail::least(-reinterpret_cast<std::uintptr_t>(to) % cache_line, bytes);
  const std::size_t end = bytes - (bytes - head) % cache_line;
  const hn::CappedTag<std::uint8_t, cache_line> d;
  if (head > 0) std::memcpy(to, from, head);
  for (std::size_t i = head; i < end; i += hn::Lanes(d)) hn::Stream(hn::LoadU(d, from + i), d, to + i);
  if (end < bytes) std::memcpy(to + end, from + end, bytes - end);
}

template <class Word>
struct transpose_tile {
  static constexpr int side = square_side<Word>;
  static constexpr int rows_ahead = 4;

  int pitch;
  bool streams;

  void operator()(team group, tile<const Word, 2> in, tile<Word, 2> out) const {
    const int rows = out.shape[0];
    const int columns = out.shape[1];
    if (rows < side || columns < side) return group.fill(out, in);

    Word* const staged = group.scratch<Word>(columns * pitch);
    for (int x = 0; x < columns; ++x) {
      // The hardware cannot guess where the next row starts.
      const int ahead = detail::least(x + rows_ahead, columns - 1);
      for (int y = 0; y < rows; y += cache_line / sizeof(Word)) hwy::Prefetch(&in(y, ahead));
      std::memcpy(staged + x * pitch, &in(0, x), rows * sizeof(Word));
    }

    // The last square of a ragged edge overlaps the one before it.
    Word* const band = group.scratch<Word>(side * columns);
    for (int top = 0; top < rows; top += side) {
      const int y = detail::least(top, rows - side);
      for (int left = 0; left < columns; left += side) {
        const int x = detail::least(left, columns - side);
        if (streams)
          transpose_square(staged + x * pitch + y, pitch, band + x, columns);
        else
          transpose_square(staged + x * pitch + y, pitch, &out(y, x), out.strides[0]);
      }
      for (int i = 0; streams && i < side; ++i)
        stream_bytes(reinterpret_cast<std::uint8_t*>(&out(y + i, 0)),
                     reinterpret_cast<std::uint8_t*>(band + i * columns), columns * sizeof(Word));
    }
    hwy::FlushStream();
  }
};

void transpose(tile_job job, int word) {
  const index_t rows = job.axes[0].piece;
  const index_t columns = job.axes[1].piece;
  // The pitch is an odd number of cache lines, so that the rows of a column fall into different sets.
  const int pitch = (ceil_div(rows * word, cache_line) | 1) * cache_line / word;
  const bool streams =
      job.count * rows * columns * word >= smallest_streamed_bytes && columns * word >= 4 * cache_line;
  visit_word(word, [&]<class Word>(Word) {
    job.scratch_bytes = scratch_size<Word>(columns * pitch) + scratch_size<Word>(square_side<Word> * columns);
    run_on_target<Word>(job, transpose_tile<Word>{pitch, streams});
  });
}

}  // namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::tiled::cpu {

HWY_EXPORT(transpose);
void transpose(tile_job job, int word) { HWY_DYNAMIC_DISPATCH(transpose)(std::move(job), word); }

}  // namespace tessera::kernels::tiled::cpu
#endif
