// Your own functions, in all three forms: a photo in gray, its edges, and each tile's histogram equalised.
#include <cmath>
#include <cstdint>

#include "sample.hpp"

using namespace tessera;

namespace {

struct rgb {
  std::uint8_t red, green, blue;
};

struct brightness {
  TESSERA_HOST_DEVICE std::uint8_t operator()(rgb pixel) const {
    return (77 * pixel.red + 150 * pixel.green + 29 * pixel.blue) / 256;
  }
};

struct sobel {
  TESSERA_HOST_DEVICE std::uint8_t operator()(window<std::uint8_t, 2> w) const {
    const int down = w(1, -1) + 2 * w(1, 0) + w(1, 1) - w(-1, -1) - 2 * w(-1, 0) - w(-1, 1);
    const int across = w(-1, 1) + 2 * w(0, 1) + w(1, 1) - w(-1, -1) - 2 * w(0, -1) - w(1, -1);
    return std::sqrt(static_cast<float>(down * down + across * across) / 32);
  }
};

/// Replaces each pixel by the share of pixels, in its tile and the halo, that are darker.
struct equalise {
  static constexpr int levels = 256;
  static constexpr std::size_t scratch_bytes = 2 * scratch_size<int>(levels);

  TESSERA_HOST_DEVICE void operator()(team group, tile<const std::uint8_t, 2> in,
                                      tile<std::uint8_t, 2> out) const {
    int* const counts = group.scratch<int>(levels);
    int* const darker = group.scratch<int>(levels);
    const auto seen = in.with_halo();

    group.for_each(levels, [&](int level) { counts[level] = 0; });
    group.sync();
    group.for_each(seen.shape, [&](int y, int x) { group.atomic_add(counts[seen(y, x)], 1); });
    group.sync();
    group.for_each(levels, [&](int level) {
      int total = 0;
      for (int lower = 0; lower < level; ++lower) total += counts[lower];
      darker[level] = total;
    });
    group.sync();
    group.fill(out, [&](int y, int x) { return levels * index_t{darker[in(y, x)]} / seen.shape.product(); });
  }
};

void enhance(const sample::arguments& given) {
  const sample::photo photo = given.picture(0).contiguous();
  const auto pixels = array<rgb>::wrap(reinterpret_cast<const rgb*>(photo.data()), photo.shape().first(2));

  const auto gray = map(pixels, brightness{}).with_split(0);
  given.save("edges.png", map_stencil(gray, sobel{}, {.radius = {1}, .border = border::nearest}));
  const auto tiles = gray.chunk({8, 8}, {.halo = {48}});
  given.save("equalised.png", map(tiles, equalise{}, {.scratch_bytes = equalise::scratch_bytes}).unchunk());
}

}  // namespace

int main(int argc, char** argv) { return sample::run(argc, argv, enhance); }
