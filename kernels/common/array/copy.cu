#include <tessera/array/forms.hpp>

#include "kernels/common/array/steps.hpp"
#include "kernels/common/array/words.hpp"

namespace tessera::kernels::tiled {
namespace {

struct unchanged {
  template <class Word>
  TESSERA_DEVICE_INLINE Word operator()(Word word) const {
    return word;
  }
};

}  // namespace

void copy_words(const tile_job& job, int word) {
  visit_word(word, [&]<class Word>(Word) {
    detail::run_tiles<Word, 3, Word, 3, detail::scratch_use::small>(
        job, detail::element_tiles<Word, Word, unchanged>{});
  });
}

}  // namespace tessera::kernels::tiled
