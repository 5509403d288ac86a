// What the samples share: their arguments, and a picture for when none is given.
#pragma once
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include <tessera/array.hpp>

namespace sample {

using photo = tessera::array<std::uint8_t>;

/// Shaded rings and grain, 427 x 640 x 3.
inline photo drawn_picture(int variant) {
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < 427; ++y)
    for (int x = 0; x < 640; ++x) {
      const int ring =
          ((x - 250 - 150 * variant) * (x - 250 - 150 * variant) + (y - 200) * (y - 200)) / 9000 % 2;
      const int grain = (x * x + 7 * y * y) % 31;
      for (const int shade : {x / 5 + 90 * ring, y / 2, 200 - x / 8 - 110 * ring})
        pixels.push_back(shade + grain);
    }
  return photo::from(pixels, {427, 640, 3});
}

/// The command line is `FOLDER [PHOTO...]`.
struct arguments {
  std::filesystem::path folder;
  std::vector<const char*> photos;

  /// Rows x columns x 3, on a GPU if there is one.
  photo picture(int index) const {
    if (index >= std::ssize(photos)) return drawn_picture(index).to({});
    const photo loaded = tessera::load_array(photos[index]).as<std::uint8_t>();
    if (loaded.rank() != 3 || loaded.shape()[2] < 3)
      throw tessera::input_error(std::string(photos[index]) + ": the photo must be in colour");
    return loaded.slice(tessera::every, tessera::every, tessera::range{0, 3}).to({});
  }

  void save(const std::string& name, const tessera::any_array& image) const {
    tessera::save_array(folder / name, image);
    std::printf("wrote %s\n", (folder / name).c_str());
  }
};

inline int run(int argc, char** argv, void (*body)(const arguments&)) try {
  if (argc < 2) throw tessera::input_error(std::string("usage: ") + argv[0] + " FOLDER [PHOTO...]");
  std::filesystem::create_directories(argv[1]);
  body({argv[1], {argv + 2, argv + argc}});
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}

}  // namespace sample
