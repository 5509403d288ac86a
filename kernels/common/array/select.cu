// Selection by a list of indices, and the boundaries of runs of equal keys.
#include <cstring>

#include <tessera/array/map.hpp>

#include "kernels/common/array/steps.hpp"
#include "kernels/common/array/tuning.hpp"
#include "kernels/common/array/words.hpp"

namespace tessera::kernels::tiled {
namespace {

/// The tiles cover the output, so the input tile is unused and `source` is read directly.
template <class Word>
struct gather_tile {
  const Word* source;
  const index_t* indices;
  index_t length;
  index_t inner;

  TESSERA_DEVICE_INLINE void operator()(team group, tile<const Word, 3>, tile<Word, 3> out) const {
    group.fill(out, [*this, origin = out.origin](int j, int i, int k) {
      return source[((origin[1] + i) * length + indices[origin[0] + j]) * inner + origin[2] + k];
    });
  }
};

struct mark_boundary {
  const index_t* keys;
  const index_t* order;
  index_t count;
  index_t block_length;
  bool* flags;

  TESSERA_DEVICE_INLINE void operator()(index_t i) const {
    flags[i] = i == 0 || i == count || keys[order[i]] != keys[order[i - 1]] ||
               order[i] / block_length != order[i - 1] / block_length;
  }
};

}  // namespace

void gather(const strided& in, const index_t* indices, const strided& out) {
  const index_t inner_bytes = in.shape[2] * in.element_size;
  if (!in.how.device.is_cuda() && inner_bytes >= 64 && out.shape[0] * out.shape[1] >= 64)
    return detail::run_indices_on_cpu(
        detail::threads_for(out), out.shape[0] * out.shape[1], [&](index_t run) {
          const index_t source = run / out.shape[1] * in.shape[1] + indices[run % out.shape[1]];
          std::memcpy(out.data + run * inner_bytes, in.data + source * inner_bytes, inner_bytes);
        });

  const int word = widest_word(reinterpret_cast<std::uintptr_t>(in.data) | inner_bytes);
  const index_t inner = inner_bytes / word;
  // The list's axis comes first, because a GPU thread walks down that one.
  strided words = out;
  words.shape = {out.shape[1], out.shape[0], inner};
  words.strides = {inner, out.shape[1] * inner, 1};
  const chunking whole = detail::whole_values(words);
  const tile_job job = plan_tiles(whole, words, fit_piece(whole, element_piece(out.how)));
  visit_word(word, [&]<class Word>(Word) {
    detail::run_tiles<Word, 3, Word, 3, detail::scratch_use::small>(
        job, gather_tile<Word>{in.as<Word>(), indices, in.shape[1], inner});
  });
}

strided run_boundaries(const array<index_t>& keys, const array<index_t>& order, index_t block_length) {
  const strided flags = array<bool>::uninitialized({keys.size() + 1}, keys.raw().how).raw();
  detail::run_for_each(flags,
                       mark_boundary{keys.data(), order.data(), keys.size(), block_length, flags.as<bool>()});
  return flags;
}

}  // namespace tessera::kernels::tiled
