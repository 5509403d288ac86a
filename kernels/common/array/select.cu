// Selection by a list of indices, and the list that a mask stands for.
#include <cstring>
#include <numeric>
#include <vector>

#include <tessera/array/map.hpp>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/steps.hpp"
#include "kernels/common/array/tuning.hpp"
#include "kernels/common/array/words.hpp"

namespace tessera::kernels::tiled {
namespace {

/// Mapped over the output, so `in` is not the source.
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

struct count_true {
  TESSERA_DEVICE_INLINE index_t operator()(team group, tile<const bool, 1> flags) const {
    return group.sum(flags.shape, [flags](int i) -> int { return flags(i); });
  }
};

struct list_true {
  const index_t* starts;  ///< for each tile, the true entries before it
  index_t tile_length;
  index_t* indices;

  TESSERA_DEVICE_INLINE void operator()(team group, tile<const bool, 1> flags, tile<bool, 0>) const {
    const int run = ceil_div(flags.shape[0], group.size());
    const int first = group.member() * run;
    const int last = detail::least(first + run, flags.shape[0]);
    int count = 0;
    for (int i = first; i < last; ++i) count += flags(i);
    index_t* next = indices + starts[flags.origin[0] / tile_length] + group.exclusive_sum(count);
    for (int i = first; i < last; ++i)
      if (flags(i)) *next++ = flags.origin[0] + i;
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

strided true_indices(const strided& flags) {
  const index_t tile_length = detail::least(flags.size(), 8192);
  const chunked<bool> tiles = array<bool>(flags).chunk({tile_length});
  std::vector<index_t> starts = map_generic(tiles, count_true{}).to_vector();
  starts.push_back(0);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), index_t{0});

  const auto indices = array<index_t>::uninitialized({starts.back()}, flags.how);
  const auto uploaded = array<index_t>::from(starts, {std::ssize(starts)}, flags.how);
  detail::run_tiles<bool, 1, bool, 0, detail::scratch_use::small>(
      plan_tiles(tiles.raw(), flags), list_true{uploaded.data(), tile_length, indices.data()});
  return indices.raw();
}

}  // namespace tessera::kernels::tiled
