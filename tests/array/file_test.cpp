#include <unistd.h>

#include <filesystem>
#include <fstream>

#include <stb_image_write.h>

#include "tests/array/support.hpp"

namespace tessera::testing {
namespace {

namespace fs = std::filesystem;

class ArrayFiles : public array_test {
 protected:
  ArrayFiles() { fs::create_directory(folder); }
  ~ArrayFiles() override { fs::remove_all(folder); }

  template <class T>
  void check_round_trip(const char* name, const dims& shape) {
    dice roll(1);
    const naive<T> dense = roll.values<T>(shape);
    save_array(folder / name, roll.scattered(dense, how()));
    const array<T> loaded = load_array(folder / name).as<T>();
    EXPECT_EQ(loaded.shape(), shape);
    EXPECT_EQ(loaded.to_vector(), dense.values) << name << shape;
  }

  const fs::path folder = fs::temp_directory_path() / ("tessera-array-" + std::to_string(getpid()));
};
TESSERA_ON_EACH_DEVICE(ArrayFiles);

TEST_P(ArrayFiles, NpyAndPngKeepEveryValue) {
  check_round_trip<float>("a.npy", {3, 4, 5, 2});
  check_round_trip<index_t>("a.npy.gz", {});
  for (const dims& shape : {dims{1, 1}, dims{9, 14}, dims{9, 14, 2}, dims{9, 14, 3}, dims{9, 14, 4}}) {
    check_round_trip<std::uint8_t>("a.png", shape);
    check_round_trip<std::uint16_t>("a.PNG", shape);
  }
}

TEST_P(ArrayFiles, ReadsJpeg) {
  const auto ramp = counting({16, 16, 3}).clip({}, 255).astype<std::uint8_t>().to_vector();
  ASSERT_NE(stbi_write_jpg((folder / "a.jpg").c_str(), 16, 16, 3, ramp.data(), 100), 0);
  const auto loaded = load_array(folder / "a.jpg").as<std::uint8_t>();
  ASSERT_EQ(loaded.shape(), (dims{16, 16, 3}));
  for (std::size_t i = 0; i < ramp.size(); ++i) ASSERT_NEAR(loaded.data()[i], ramp[i], 4);
}

TEST_P(ArrayFiles, RefusalsNameTheFileAndLeaveNothing) {
  const auto cannot_save = [&](const char* name, const any_array& values, const char* cause) {
    return refuses<file_error>([&] { save_array(folder / name, values); }, {name, cause});
  };
  EXPECT_TRUE(cannot_save("a.png", b(), "2 x 3 x 4 int64"));
  EXPECT_TRUE(cannot_save("a.png", array<std::uint8_t>::ones({2, 2, 5}), "2 x 2 x 5"));
  EXPECT_TRUE(cannot_save("a.jpg", b(), ".npy or .png"));
  EXPECT_TRUE(fs::is_empty(folder));

  save_array(folder / "cut.png", counting({50, 50}).astype<std::uint8_t>());
  fs::resize_file(folder / "cut.png", 60);
  EXPECT_TRUE(refuses<file_error>([&] { load_array(folder / "cut.png"); }, {"cut.png", "corrupt"}));
  std::ofstream(folder / "text.png") << "1,2\n";
  EXPECT_TRUE(refuses<file_error>([&] { load_array(folder / "text.png"); }, {"text.png", "not an NPY"}));
}

}  // namespace
}  // namespace tessera::testing
