// HDF5 as NetCDF, MATLAB and detectors write it.
#include <cmath>

#include <tessera/array/file.hpp>

#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/runtime/format.hpp"
#include "tests/io/file_limit.hpp"
#include "tests/io/hdf5_maker.hpp"
#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

class Hdf5Conventions : public with_scratch {
 protected:
  std::vector<double> present(const std::string& name) const {
    return flat(read_table(path(name), {.drop_missing = true}).values);
  }
  std::string complaint(const std::string& name) const {
    return refusal([&] { read_table(path(name)); });
  }
  static std::vector<double> count_up(int count) {
    std::vector<double> all(count);
    std::ranges::iota(all, 0);
    return all;
  }
};

TEST_F(Hdf5Conventions, AFileIsKnownByItsBytesAfterAnyUserBlock) {
  for (const hsize_t user_block : {0, 512, 4096})
    for (const std::string name : {"t.nc", "t.mat", "t.h5ad", "t.csv", "t.npy", "t"}) {
      SCOPED_TRACE(formatted("{} after {} bytes", name, user_block));
      hdf5_maker(path(name), user_block).counting("x", {2, 2}, {});
      EXPECT_EQ(present(name), count_up(4));
      EXPECT_THAT(load_array(path(name)).as<float>().to_vector(), ElementsAre(0, 1, 2, 3));

      const std::vector<double> added = {7, 8, 9};
      write_table(path(name + ":/more/y"), {added.data(), 3, 1});
      EXPECT_EQ(present(name + ":/more/y"), added);
      EXPECT_EQ(present(name + ":/x"), count_up(4));
    }
  EXPECT_EQ(present("t.nc:x"), count_up(4));
  save("classic.nc", "CDF\1");
  EXPECT_THAT(complaint("classic.nc:/x"),
              HasSubstr("not an HDF5 file; NetCDF is one only from version 4 on"));
}

TEST_F(Hdf5Conventions, AColonMayBelongToAName) {
  save("run.1", "1\n");
  save("run.1:b.csv", "2\n");
  create_directory(path("run.1:"));
  save("run.1:/c.csv", "3\n");
  EXPECT_THAT(present("run.1:b.csv"), ElementsAre(2));
  EXPECT_THAT(present("run.1:/c.csv"), ElementsAre(3));
}

TEST_F(Hdf5Conventions, PackedValuesAreUnpacked) {
  for (const hdf5_maker::storage& stored : {hdf5_maker::storage{}, {{1, 2}, H5Z_FILTER_DEFLATE}}) {
    hdf5_maker(path("t.nc"))
        .values("t", H5T_STD_I16BE, {2, 2}, {6, 10, 14, -32767}, stored)
        .with("_FillValue", H5T_STD_I16LE, {-32767})
        .with("scale_factor", H5T_IEEE_F64LE, {0.25})
        .with("add_offset", H5T_IEEE_F64LE, {100});
    EXPECT_THAT(complaint("t.nc:/t"), HasSubstr("t.nc:/t: row 1, column 1: the value is missing"));
    EXPECT_THAT(present("t.nc"), ElementsAre(101.5, 102.5));
    EXPECT_THAT(flat(read_table(path("t.nc"), {.columns = {"0"}}).values), ElementsAre(101.5, 103.5));
    EXPECT_THAT(load_array(path("t.nc")).as<double>().to_vector(), ElementsAre(101.5, 102.5, 103.5, IsNan()));

    std::vector<double> right(2);
    const std::vector<index_t> first = {0, 1};
    const std::vector<index_t> counts = {2, 1};
    table about;
    io::open_hdf5(io::identify(path("t.nc")), {.options = {}, .chunk_memory = 0}, about)
        .reader->read({first, counts}, right.data());
    EXPECT_THAT(right, ElementsAre(102.5, IsNan()));
  }
}

TEST_F(Hdf5Conventions, EveryMarkOfAMissingValueCounts) {
  hdf5_maker(path("t.nc"))
      .column("listed", H5T_IEEE_F32LE, {1, -999.9, 2, 1e20})
      .with("missing_value", H5T_IEEE_F64LE, {-999.9, 1e20})
      .column("default", H5T_IEEE_F32LE, {1, 9.9692099683868690e+36, 2})
      .with("_Netcdf4Dimid", H5T_STD_I32LE, {0})
      .column("range", H5T_STD_I32LE, {0, 1, 2, 3})
      .with("valid_range", H5T_STD_I32LE, {1, 2})
      .column("bounds", H5T_IEEE_F64LE, {0, 1, 2, 3})
      .with("valid_min", H5T_IEEE_F64LE, {1})
      .with("valid_max", H5T_IEEE_F64LE, {2})
      .column("unsigned", H5T_STD_I8LE, {-2, -1})
      .with("_Unsigned", "true")
      .with("_FillValue", H5T_STD_I8LE, {-1});
  for (const std::string name : {"listed", "default", "range", "bounds"})
    EXPECT_THAT(present("t.nc:/" + name), ElementsAre(1, 2)) << name;
  EXPECT_THAT(present("t.nc:/unsigned"), ElementsAre(254));
}

TEST_F(Hdf5Conventions, UnsignedElementsAreNotCopiedOnceDecompressed) {
  hdf5_maker(path("t.nc"))
      .values("x", H5T_STD_I8LE, {2}, {-2, 1}, {{2}, H5Z_FILTER_DEFLATE})
      .with("_Unsigned", "true");
  const io::input source = io::identify(path("t.nc"));
  table about;
  const auto reader = source.format.open(source, {.options = {}}, about).reader;
  EXPECT_NE(reader->in_place(/*may_map=*/false), nullptr);
  EXPECT_THAT(present("t.nc"), ElementsAre(254, 1));
}

TEST_F(Hdf5Conventions, IntegersKeepTheirTypeOrTheirDigits) {
  hdf5_maker(path("t.nc"))
      .column("whole", H5T_STD_U8LE, {1, 2})
      .with("_FillValue", H5T_STD_U8LE, {255})
      .column("scaled", H5T_STD_U8LE, {1, 2})
      .with("scale_factor", H5T_IEEE_F32LE, {0.5})
      .column("odd", H5T_STD_U8LE, {1, 2})
      .with("scale_factor", "tenths")
      .column("ids", H5T_STD_I64LE, {-1, 1e19})  // which is stored as 2^63 - 1
      .with("_FillValue", H5T_STD_I64LE, {-1});
  EXPECT_EQ(read_table(path("t.nc:/whole")).values.type(), dtype::uint8);
  EXPECT_THAT(load_array(path("t.nc:/scaled")).as<float>().to_vector(), ElementsAre(0.5, 1));
  EXPECT_THAT(complaint("t.nc:/odd"), HasSubstr("scale_factor must be one finite number"));
  EXPECT_THAT(refusal([&] { present("t.nc:/ids"); }), HasSubstr("cannot hold"));
}

TEST_F(Hdf5Conventions, ANetcdfDimensionIsNoDataset) {
  hdf5_maker(path("t.nc"))
      .column("r", H5T_IEEE_F32BE, {0, 0})
      .with("NAME", "This is a netCDF dimension but not a netCDF variable.         2")
      .column("t", H5T_IEEE_F32LE, {1, 2});
  EXPECT_THAT(present("t.nc"), ElementsAre(1, 2));
  EXPECT_THAT(complaint("t.nc:/r"), HasSubstr("has no values; the file has '/t'"));
}

TEST_F(Hdf5Conventions, MatlabsAxesAreInMatlabsOrder) {
  hdf5_maker(path("m.mat"), 512)
      .counting("X", {2, 3}, {{2, 2}, H5Z_FILTER_DEFLATE})
      .with("MATLAB_class", "single")
      .counting("V", {2, 2, 3}, {})
      .with("MATLAB_class", "single")
      .counting("many", {3, 4000}, {{1, 2}})
      .with("MATLAB_class", "single")
      .column("word", H5T_STD_U16LE, {104, 105})
      .with("MATLAB_class", "char");
  EXPECT_EQ(rows_of(read_table(path("m.mat:/X")).values), (rows{{0, 3}, {1, 4}, {2, 5}}));
  const auto volume = load_array(path("m.mat:/V")).as<float>();
  EXPECT_EQ(volume.shape(), (dims{3, 2, 2}));
  EXPECT_THAT(volume.to_vector(), ElementsAre(0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11));
  std::vector<double> expected;
  for (const double row : count_up(4000)) expected.insert(expected.end(), {row, row + 4000, row + 8000});
  EXPECT_EQ(present("m.mat:/many"), expected);
  EXPECT_THAT(complaint("m.mat:/word"), HasSubstr("this MATLAB variable is a 'char'"));
}

TEST_F(Hdf5Conventions, AVirtualDatasetNeedsEverySource) {
  std::vector<std::string> sources;
  for (int i = 0; i < 100; ++i)
    hdf5_maker(path(sources.emplace_back(formatted("{}.h5", i)))).counting("x", {3}, {}, 3 * i);
  hdf5_maker(path("all.h5")).joined("x", sources, 3);
  hdf5_maker(path("outer.h5")).joined("x", {"all.h5"}, 300);
  {
    const file_limit few(60);
    EXPECT_EQ(present("all.h5"), count_up(300));
  }
  EXPECT_EQ(present("outer.h5"), count_up(300));

  file_source opened({path("all.h5")});
  remove(path("70.h5"));
  std::vector<float> all(300);
  EXPECT_THAT(refusal([&] { opened.read(0, 300, all.data(), nullptr); }), HasSubstr("70.h5 has changed"));
  for (const char* name : {"all.h5", "outer.h5"}) {
    EXPECT_THAT(complaint(name), HasSubstr("source 70.h5:/x is missing"));
    EXPECT_THAT(refusal([&] { load_array(path(name)); }), HasSubstr("source 70.h5:/x is missing"));
  }
  hdf5_maker(path("70.h5")).counting("other", {3}, {});
  EXPECT_THAT(complaint("all.h5"), HasSubstr("source 70.h5:/x"));
  hdf5_maker(path("70.h5")).counting("x", {2}, {});
  EXPECT_THAT(complaint("all.h5"), HasSubstr("source 70.h5:/x is smaller"));
}

TEST_F(Hdf5Conventions, OneFileMayBeOpenUnderSeveralNames) {
  hdf5_maker(path("a.h5")).counting("x", {2}, {}, 1);
  hdf5_maker(path("views.h5")).joined("x", {"a.h5"}, 2).link("entry", "a.h5");
  file_source source({path("a.h5"), path("views.h5:/x"), path("views.h5:/entry/x"), path("a.h5")});
  std::vector<float> all(8);
  source.read(0, 8, all.data(), nullptr);
  EXPECT_THAT(all, ElementsAre(1, 2, 1, 2, 1, 2, 1, 2));
}

TEST_F(Hdf5Conventions, ExternalStorageMustBeComplete) {
  hdf5_maker(path("a.h5")).raw("x", save("bytes", "\1\2\3"), 3);
  EXPECT_THAT(present("a.h5"), ElementsAre(1, 2, 3));
  save("bytes", "\1\2");
  EXPECT_THAT(complaint("a.h5"), HasSubstr("is missing, or shorter than 3 bytes"));
}

TEST_F(Hdf5Conventions, AMissingFilterIsNamed) {
  constexpr H5Z_filter_t id = 300;  // from 256 to 511 are for tests
  const auto keep = [](unsigned, std::size_t, const unsigned*, std::size_t size, std::size_t*, void**) {
    return size;
  };
  const H5Z_class2_t filter = {H5Z_CLASS_T_VERS, id, 1, 1, "lzf", nullptr, nullptr, keep};
  H5Zregister(&filter);
  hdf5_maker(path("a.h5")).counting("x", {4}, {{2}, id});
  H5Zunregister(id);
  EXPECT_THAT(complaint("a.h5"), HasSubstr("required filter 'lzf'"));
}

TEST_F(Hdf5Conventions, AChunkBeyondTheBudgetIsRefused) {
  hdf5_maker(path("a.h5"))
      .values("x", H5T_IEEE_F64LE, {1 << 20}, std::vector<double>(1 << 20), {{1 << 20}, H5Z_FILTER_DEFLATE});
  EXPECT_THAT(refusal([&] { const file_source tight({path("a.h5")}, {.memory = 10 << 20}); }),
              HasSubstr("a compressed chunk takes 16777216 bytes"));
  EXPECT_EQ(file_source({path("a.h5")}, {.memory = 32 << 20}).shape().rows, 1 << 20);
}

}  // namespace
}  // namespace tessera::testing
