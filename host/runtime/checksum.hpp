#pragma once
#include <cstddef>
#include <cstdint>

namespace tessera {

/// XXH3, whose values are the same in every version and on every machine.
std::uint64_t checksum(const void* bytes, std::size_t size);

}  // namespace tessera
