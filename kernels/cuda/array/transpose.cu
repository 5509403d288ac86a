// One block transposes one piece through shared memory, so that both its reads and its writes are row-wise.
//
//   shared   staged[columns][pitch]   the piece in the input's order
//
// The pitch is an odd number of banks, so reading down a column meets no bank twice.
#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/steps.hpp"
#include "kernels/common/array/words.hpp"

namespace tessera::kernels::tiled::cuda {
namespace {

template <class Word>
struct transpose_tile {
  int pitch;

  __device__ void operator()(team group, tile<const Word, 2> in, tile<Word, 2> out) const {
    const auto staged =
        tile<Word, 2>::dense(group.scratch<Word>(in.shape[1] * pitch), {{in.shape[1], in.shape[0]}}, pitch);
    group.fill(staged, [&](int x, int y) { return in.data[x * in.strides[1] + y]; });
    group.sync();
    out.strides[1] = 1;  // it already is, but now the compiler knows
    group.fill(out, [&](int y, int x) { return staged(x, y); });
  }
};

}  // namespace

void transpose(tile_job job, int word) {
  constexpr int bank_bytes = 4;
  const int per_bank = detail::greatest(bank_bytes / word, 1);
  const int pitch = (ceil_div<int>(job.axes[0].piece, per_bank) | 1) * per_bank;
  job.scratch_bytes = scratch_size<std::byte>(job.axes[1].piece * pitch * word);
  visit_word(word, [&]<class Word>(Word) {
    detail::run_tiles_on_gpu<Word, 2, Word, 2, detail::scratch_use::small>(job, transpose_tile<Word>{pitch});
  });
}

}  // namespace tessera::kernels::tiled::cuda
