#include <functional>

#include <tessera/array/forms.hpp>

#include "kernels/common/array/steps.hpp"
#include "kernels/common/array/words.hpp"

namespace tessera::kernels::tiled {
namespace {

/// With the step as a constant, the CPU reverses a row, or takes one of its channels, in whole vectors.
template <class Word, int Step>
struct stepping_tiles {
  TESSERA_DEVICE_INLINE void operator()(team, tile<const Word, 3> in, tile<Word, 3> out) const {
    for (int i = 0; i < out.shape[0]; ++i)
      for (int j = 0; j < out.shape[1]; ++j) {
        const Word* __restrict from = &in(i, j, 0);
        Word* __restrict to = &out(i, j, 0);
        for (index_t k = 0, count = out.shape[2]; k < count; ++k) to[k] = from[k * Step];
      }
  }
};

template <class Word, int... Step>
bool copy_in_steps(const tile_job& job) {
  const auto copy = [&](auto tiles) { return detail::run_tiles_on_cpu<Word, 3, Word, 3>(job, tiles), true; };
  return !job.how.device.is_cuda() && job.out_axes[2].stride == 1 &&
         ((job.axes[2].stride == Step && copy(stepping_tiles<Word, Step>{})) || ...);
}

}  // namespace

void copy_words(const tile_job& job, int word) {
  visit_word(word, [&]<class Word>(Word) {
    if constexpr (sizeof(Word) <= 4)
      if (copy_in_steps<Word, -1, 2, 3, 4>(job)) return;
    detail::run_tiles<Word, 3, Word, 3, detail::scratch_use::small>(
        job, detail::element_tiles<Word, Word, std::identity>{});
  });
}

}  // namespace tessera::kernels::tiled
