#pragma once
#include <cstddef>
#include <cstdint>

namespace tessera {

/// Returns the XXH3 hash, which is the same in every version and on every machine.
std::uint64_t checksum(const void* bytes, std::size_t size);

}  // namespace tessera
