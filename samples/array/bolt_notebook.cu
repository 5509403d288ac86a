// Bolt's chunking notebook, cell for cell. It used scikit-learn's china.jpg and flower.jpg; any two colour
// photos of one size, at least 400 x 600, will do.
#include <cstdint>
#include <cstdio>
#include <string>

#include "sample.hpp"

using namespace tessera;

namespace {

void show(int cell, const char* what, const dims& value) {
  std::printf("[%d] %s: %s\n", cell, what, to_string(value).c_str());
}

void chunk_ones() {
  const auto a = array<double>::ones({2, 20, 10}, {});
  show(3, "shape", a.shape());
  show(4, "value shape", a.value_shape());
  const auto c = a.chunk({10, 5});
  show(5, "plan", c.plan());
  show(6, "first value", a.first().shape());
  show(7, "first chunk", c.at(0).shape());
  for (index_t key = 0; key < a.key_shape()[0]; ++key) show(8, "key", {key});
  for (index_t i = 0; i < c.count(); ++i) show(9, "chunk key", c.key(i));

  show(10, "doubled", map(c, [] TESSERA_HOST_DEVICE(double x) { return 2 * x; }).unchunk().shape());

  const auto corner = [] TESSERA_HOST_DEVICE(team group, tile<const double, 2> in, tile<double, 2> out) {
    group.fill(out, in);
  };
  show(11, "corners",
       map(c, corner, {.out_shape = [](const dims&) { return dims{2, 2}; }}).unchunk().shape());
}

void chunk_photos(const sample::arguments& given) {
  const auto save_both = [&](const std::string& name, const sample::photo& images) {
    for (const int i : {0, 1}) given.save(name + "_" + std::to_string(i) + ".png", images.slice(i));
  };
  const auto as_record = [](const sample::photo& photo) { return photo.with_split(0).reshape_keys({1}); };

  const auto photos = as_record(given.picture(0)).concatenate(as_record(given.picture(1)));
  show(12, "photos", photos.shape());
  given.save("photo.png", photos.first());
  show(19, "keys", photos.key_shape());
  const auto cropped = photos.slice(every, range{0, 400}, range{0, 600});
  show(21, "cropped values", cropped.value_shape());
  const auto chunks = cropped.chunk({100, 100, 3});
  show(23, "first chunk", chunks.at(0).shape());

  const auto to_gray = [] TESSERA_HOST_DEVICE(team group, tile<const std::uint8_t, 3> in,
                                              tile<std::uint8_t, 2> out) {
    group.fill(out, [&](int y, int x) { return in(y, x, 0); });
  };
  const auto gray = map(chunks, to_gray).unchunk().squeeze();
  show(25, "gray", gray.shape());
  save_both("gray", gray);

  const auto smooth = [&](const chunked<std::uint8_t>& tiles) {
    const filter_options like_scikit_image = {.border = border::crop, .axes = {1, 2}};
    return median_filter(map(tiles, to_gray), footprint::disk(20), like_scikit_image).unchunk().squeeze();
  };
  const auto with_seams = smooth(chunks);
  show(29, "median", with_seams.shape());
  save_both("seams", with_seams);

  // Beyond the notebook: with a halo as wide as the disk, the chunks no longer show.
  save_both("smooth", smooth(cropped.chunk({100, 100, 3}, {.halo = {20, 20, 0}})));
}

}  // namespace

int main(int argc, char** argv) {
  return sample::run(argc, argv, [](const sample::arguments& given) {
    chunk_ones();
    chunk_photos(given);
  });
}
