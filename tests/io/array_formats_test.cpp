// One table of formats serves arrays as well as tables.
#include <tessera/array/file.hpp>
#include <tessera/array/file_array.hpp>

#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ArrayFormats : public with_scratch {
 protected:
  static constexpr int budget = 400;

  template <class T>
  static array<T> counting(const dims& shape) {
    std::vector<T> values(shape.product());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<T>(i);
    return array<T>::from(values, shape, {.device = device::cpu()});
  }

  /// A block is smaller than a row, so both the reader and the writer must work on parts of rows.
  template <class T>
  void check_blocks(const std::string& ending) {
    SCOPED_TRACE(ending);
    const array<T> values = counting<T>({230, 310});
    save_array(path("in" + ending), values);
    EXPECT_EQ(load_array(path("in" + ending)).template as<T>().to_vector(), values.to_vector());
    const file_array<T> file(path("in" + ending),
                             {.device = device::cpu(), .memory = budget * sizeof(T), .scratch = path("")});
    save_array(path("out" + ending), file.transpose());
    const array<T> turned = load_array(path("out" + ending)).template as<T>();
    EXPECT_EQ(turned.shape(), (dims{310, 230}));
    EXPECT_EQ(turned.to_vector(), values.transpose().to_vector());
  }
};

TEST_F(ArrayFormats, AnIdxFileOfThreeAxesIsAnArrayAndATable) {
  std::string bytes = "\0\0\x0b\3\0\0\0\2\0\0\0\3\0\0\0\4"s;
  for (char value = 0; value < 24; ++value) bytes += {0, value};
  const array<std::int16_t> cube = load_array(save("cube.idx", bytes)).as<std::int16_t>();
  EXPECT_EQ(cube.shape(), (dims{2, 3, 4}));
  EXPECT_EQ(cube.to_vector(), counting<std::int16_t>({24}).to_vector());
  EXPECT_EQ(read_table(path("cube.idx")).values.columns(), 12);

  const file_array<std::int16_t> file(path("cube.idx"), {.device = device::cpu(), .memory = 64});
  save_array(path("turned.idx"), file.transpose({2, 0, 1}));
  EXPECT_EQ(load_array(path("turned.idx")).as<std::int16_t>().to_vector(),
            cube.transpose({2, 0, 1}).to_vector());
  save_array(path("copy.idx"), cube);
  EXPECT_EQ(content("copy.idx"), bytes);
}

TEST_F(ArrayFormats, EveryFormatIsReadAndWrittenInBlocks) {
  for (const char* ending : {".npy", ".npy.gz", ".fvecs", ".fbin", ".idx"}) check_blocks<float>(ending);
  for (const char* ending : {".csv", ".seq"}) check_blocks<double>(ending);
  check_blocks<std::uint16_t>(".png");
  if (WITH_HDF5) check_blocks<float>(".h5");
}

TEST_F(ArrayFormats, NothingIsConvertedOrLeftOutInSilence) {
  const auto saving = [&](const char* name, const any_array& values) {
    return refusal([&] { save_array(path(name), values); });
  };
  EXPECT_THAT(saving("a.fvecs", counting<double>({2, 3})), HasSubstr("fvecs has no float64; use float32"));
  EXPECT_THAT(saving("a.csv", counting<double>({2, 3, 4})), HasSubstr("at most two axes"));
  EXPECT_THAT(refusal([&] { load_array(save("b.csv", "who,x\nAnn,1\n")); }), HasSubstr("left out as text"));
  EXPECT_THAT(load_array(save("c.csv", "id,x\n7,1\n")).as<double>().to_vector(), ElementsAre(7, 1));

  save_array(path("a.png"), counting<std::uint8_t>({2, 3}));
  EXPECT_THAT(refusal([&] { read_table(path("a.png")); }), HasSubstr("this is an image"));
  EXPECT_THAT(refusal([&] { write_table(path("a.png"), matrix(dtype::uint8, 2, 3)); }),
              HasSubstr("tells no format"));
}

TEST_F(ArrayFormats, AFormatMayBeAFolder) {
  create_directory(path("store"));
  save("store/.zarray", "{}");
  EXPECT_THAT(refusal([&] { load_array(path("store")); }), HasSubstr("store: this is a Zarr store"));
}

}  // namespace
}  // namespace tessera::testing
