// Users' functions on file-backed arrays.
#include "tests/array/file_support.hpp"

namespace tessera::testing {
namespace {

struct halve {
  TESSERA_HOST_DEVICE float operator()(std::uint8_t value) const { return value / 2.0F; }
};

/// Depends on all that a window can tell.
struct digest {
  TESSERA_HOST_DEVICE std::uint32_t operator()(window<std::uint8_t, 2> around) const {
    auto state = static_cast<std::uint32_t>(around.position(0) * 1000 + around.position(1));
    for (const int sign : {-1, 1})
      state = state * 1021 + 2 * around(sign, -2 * sign) + around.contains(sign, 2 * sign);
    return state;
  }
};

class FileMaps : public file_array_test {};

TEST_P(FileMaps, ElementsAndStencilsMatch) {
  for (int round = 0; round < rounds(60); ++round) {
    const int rank = roll.between(2, 3);
    const auto image = random<std::uint8_t>(roll.shape(rank, rank == 2 ? 50 : 14));
    const auto file = stored(image, roll.between(600, 6000));
    const stencil_options<std::uint8_t> options = {
        {1, 2}, all_borders[round % 6], 7, roll.permutation(rank).first(2)};
    SCOPED_TRACE(round);
    expect_same(map(file, halve{}), map(image, halve{}));
    expect_same(map_stencil(file, digest{}, options), map_stencil(image, digest{}, options));
  }
}

TESSERA_ON_EACH_DEVICE(FileMaps);

}  // namespace
}  // namespace tessera::testing
