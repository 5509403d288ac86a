#include "host/runtime/checksum.hpp"

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // renames XXH3_64bits to a version that uses the widest SIMD present
#endif

namespace tessera {

std::uint64_t checksum(const void* bytes, std::size_t size) { return XXH3_64bits(bytes, size); }

}  // namespace tessera
