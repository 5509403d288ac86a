#include "host/runtime/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tessera {

std::uint64_t checksum(const void* bytes, std::size_t size) { return XXH3_64bits(bytes, size); }

}  // namespace tessera
