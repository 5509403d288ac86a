#include <filesystem>

#include "tests/array/support.hpp"
#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

namespace fs = std::filesystem;

class ArrayFiles : public with_scratch {
 protected:
  template <class T>
  void check_round_trip(const char* name, const dims& shape) {
    dice roll(1);
    const naive<T> dense = roll.values<T>(shape);
    save_array(path(name), roll.scattered(dense, {}));
    const array<T> loaded = load_array(path(name)).as<T>();
    EXPECT_EQ(loaded.shape(), shape);
    EXPECT_EQ(loaded.to_vector(), dense.values) << name << shape;
  }
};

TEST_F(ArrayFiles, NpyAndPngKeepEveryValue) {
  check_round_trip<float>("a.npy", {3, 4, 5, 2});
  check_round_trip<index_t>("a.npy.gz", {});
  for (const dims& shape : {dims{1, 1}, dims{9, 14}, dims{9, 14, 2}, dims{9, 14, 3}, dims{9, 14, 4}}) {
    check_round_trip<std::uint8_t>("a.png", shape);
    check_round_trip<std::uint16_t>("a.PNG", shape);
  }
}

TEST_F(ArrayFiles, RefusalsNameTheFileAndLeaveNothing) {
  const auto cannot_save = [&](const char* name, const any_array& values, const char* cause) {
    return refuses<file_error>([&] { save_array(path(name), values); }, {name, cause});
  };
  EXPECT_TRUE(cannot_save("a.png", array<index_t>::zeros({2, 3, 4}), "2 x 3 x 4 int64"));
  EXPECT_TRUE(cannot_save("a.png", array<std::uint8_t>::ones({2, 2, 5}), "2 x 2 x 5"));
  EXPECT_TRUE(cannot_save("a.jpg", array<index_t>::zeros({2, 3, 4}), "tells no format"));
  EXPECT_TRUE(listing().empty());

  save_array(path("cut.png"), array<std::uint8_t>::ones({50, 50}));
  fs::resize_file(path("cut.png"), 45);
  EXPECT_TRUE(refuses<file_error>([&] { load_array(path("cut.png")); }, {"cut.png", "corrupt"}));
  save("text.png", "1,2\n");
  EXPECT_TRUE(
      refuses<file_error>([&] { load_array(path("text.png")); }, {"text.png", "signature is missing"}));
}

}  // namespace
}  // namespace tessera::testing
