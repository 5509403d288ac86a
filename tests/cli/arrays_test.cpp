// filter and transpose.
#include <tessera/array.hpp>

#include "host/runtime/format.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

class ArrayCommand : public with_program {
 protected:
  void SetUp() override {
    with_program::SetUp();
    std::vector<std::uint8_t> pixels(12 * 15 * 3);
    for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = i * i % 251;
    photo = array<std::uint8_t>::from(pixels, {12, 15, 3});
    save_array(path("photo.png"), photo);
    save_array(path("photo.npy"), photo);
  }

  void expect_result(const std::string& command, const array<std::uint8_t>& expected) const {
    run("tessera " + command + " out.npy");
    const auto written = load_array(path("out.npy")).as<std::uint8_t>();
    EXPECT_EQ(to_string(written.shape()), to_string(expected.shape())) << command;
    EXPECT_EQ(written.to_vector(), expected.to_vector()) << command;
  }

  array<std::uint8_t> photo;
};

TEST_F(ArrayCommand, SaysWhichAxesOfAVolumeItAssumed) {
  EXPECT_THAT(run("tessera filter mean --box 3 photo.npy out.npy"),
              ::testing::ContainsRegex("photo.npy: .*last two axes.*--axes 0,1 is for colours"));
  EXPECT_EQ(run("tessera filter mean --box 3 photo.npy out.npy --axes 1,2"), "");
  EXPECT_EQ(run("tessera filter mean --box 3 photo.png out.npy"), "");
}

TEST_F(ArrayCommand, FiltersAnImagesRowsAndColumnsAndAnArraysLastAxes) {
  const footprint disk = footprint::disk(2);
  const footprint box = footprint::box(3);
  expect_result("filter median --disk 2 photo.png", median_filter(photo, disk, {.axes = {0, 1}}));
  expect_result("filter median --disk 2 photo.npy", median_filter(photo, disk));
  expect_result("filter mean --box 3 --border crop photo.npy", mean_filter(photo, box, {border::crop}));
  expect_result("filter min --box 3 --axes 1 photo.npy", minimum_filter(photo, box, {.axes = {1}}));
  expect_result("filter max --box 3 --border constant --fill 250 photo.npy",
                maximum_filter(photo, box, {border::constant, 250}));
  expect_result("filter gaussian --sigma 1.5 photo.npy", gaussian_filter(photo, 1.5));
}

TEST_F(ArrayCommand, OnlyChunksWithoutAHaloLeaveSeams) {
  const footprint disk = footprint::disk(2);
  expect_result("filter median --disk 2 --chunks 5,4 photo.png",
                median_filter(photo, disk, {.axes = {0, 1}}));
  expect_result("filter median --disk 2 --chunks 5,4 --no-halo photo.png",
                median_filter(photo.with_split(0).chunk({5, 4}), disk, {.axes = {0, 1}}).unchunk());
}

TEST_F(ArrayCommand, EveryBorderHoldsAcrossChunksUnderASmallBudget) {
  for (const char* mode : {"reflect", "mirror", "nearest", "wrap", "constant", "crop"})
    expect_result(formatted("filter mean --box 4 --chunks 1,2 --border {} --memory 400 photo.png", mode),
                  mean_filter(photo, footprint::box(4), {parse_border(mode), 0, {0, 1}}));
}

TEST_F(ArrayCommand, Transposes) {
  expect_result("transpose --axes 2,0,1 photo.png", photo.transpose({2, 0, 1}));
  expect_result("transpose photo.npy", photo.transpose());
}

TEST_F(ArrayCommand, ReadsAndWritesHdf5) {
  if (!WITH_HDF5) GTEST_SKIP() << "this build has no HDF5";
  run("tessera transpose photo.npy a.h5:/turned --memory 500; tessera transpose photo.npy a.h5:/same --axes "
      "0,1,2");
  expect_result("transpose --memory 500 a.h5:/turned", photo);
  expect_result("filter mean --box 3 --memory 500 a.h5:/same", mean_filter(photo, footprint::box(3)));
  refused("tessera transpose a.h5:/other out.npy", "there is no such dataset");
}

TEST_F(ArrayCommand, StreamsThroughPipes) {
  run("cat photo.npy | tessera transpose /dev/stdin turned.npy.gz --memory 500 --scratch .");
  expect_result("transpose --memory 500 turned.npy.gz", photo);
  run("cat photo.png | tessera filter max --box 3 /dev/stdin out.png --memory 500");
  expect_result("transpose --axes 0,1,2 out.png", maximum_filter(photo, footprint::box(3), {.axes = {0, 1}}));
}

TEST_F(ArrayCommand, StreamsByItselfUnderACapOnMemory) {
  if (!full_size) GTEST_SKIP() << "the sanitizer's own memory is over any cap";
  std::vector<float> values(index_t{6000} * 5003);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 1009) / 7;
  const auto plane = array<float>::wrap(values.data(), {6000, 5003});
  save_array(path("large.npy"), plane);

  const std::string capped = "ulimit -d 100000; tessera ";
  const std::string files = " large.npy out.npy --device cpu --threads 2; cmp out.npy expected.npy";
  save_array(path("expected.npy"), plane.transpose());
  run(capped + "transpose" + files);
  save_array(path("expected.npy"), mean_filter(plane, footprint::box(3), {border::wrap}));
  run(capped + "filter mean --box 3 --border wrap" + files);
  run("sed -i '1s/False, .shape.: (6000, 5003)/True , \"shape\": (5003, 6000)/' large.npy");
  save_array(path("expected.npy"), plane.transpose());
  run(capped + "transpose --axes 0,1" + files);
  refused("ulimit -f 40; tessera transpose large.npy out.npy", "out.npy: cannot write: File too large");
}

TEST_F(ArrayCommand, RefusalsNameTheValues) {
  refused("tessera filter blur photo.png out.png --box 3", "'blur'");
  refused("tessera filter median photo.png out.png", "either --disk or --box");
  refused("tessera filter gaussian photo.png out.png --box 3", "--sigma");
  refused("tessera filter mean photo.png out.png --box 3 --border edge", "'edge'");
  refused("tessera filter mean photo.png out.png --box 3 --no-halo", "--chunks");
  refused("tessera filter mean photo.png out.png --box 3 --fill 7", "--border constant");
  refused("tessera filter mean photo.png out.png --box 3 --chunks 13,5", "(13, 5)");
  refused("tessera filter median photo.png out.png --disk 200", "photo.png: filter: the window is 401 x 401");
  refused("tessera filter mean photo.png out.jpg --box 3", "out.jpg");
  refused("tessera filter mean photo.png photo.png --box 3", "photo.png");
  refused("tessera transpose photo.npy out.npy --axes 0,1", "(0, 1)");
  refused("tessera filter mean photo.npy out.npy --box 9 --memory 50", "smallest block");
  refused("tessera transpose photo.npy out.npy --axes 0,x", "'x'");
  refused("tessera transpose photo.npy out.png", "3 x 15 x 12");
}

}  // namespace
}  // namespace tessera::testing
