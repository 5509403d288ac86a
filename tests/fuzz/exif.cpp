#include <algorithm>
#include <array>

#include "host/io/formats/image/orientation.hpp"
#include "tests/fuzz/harness.hpp"

void tessera::fuzzing::fuzz(std::string_view bytes) {
  constexpr std::array<char, 6> pixels = {1, 2, 3, 4, 5, 6};
  const io::pixel_array image = io::allocate_pixels({dtype::uint8, {2, 3}});
  std::ranges::copy(pixels, static_cast<char*>(image.elements.get()));
  const io::pixel_array turned = io::upright(image, io::read_orientation(bytes));
  require(std::ranges::is_permutation(std::span(static_cast<char*>(turned.elements.get()), 6), pixels));
}
