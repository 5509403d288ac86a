#include "host/io/byte_order.hpp"

#include <tessera/array/vectorised.hpp>

namespace tessera::io {

void copy_swapped(void* to, const void* from, index_t count, std::size_t size) {
  visit_word(size, [=]<class Word>(Word) {
    detail::call_vectorised([=] {
      const auto* source = static_cast<const char*>(from);
      auto* target = static_cast<char*>(to);
      for (index_t left = count; left > 0; --left, source += sizeof(Word), target += sizeof(Word)) {
        const auto word = load_big_endian<Word>(source);
        std::memcpy(target, &word, sizeof word);
      }
    });
  });
}

}  // namespace tessera::io
