// The library's own calls make and inspect the files.
#include <hdf5.h>

#include <numeric>

#include <tessera/array/file.hpp>

#include "host/io/formats/hdf5/hdf5.hpp"
#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Hdf5 : public with_scratch {
 protected:
  /// A dataset that counts up from 0.
  void add(const char* name, hid_t type, const std::vector<hsize_t>& shape, bool compressed = false) const {
    const hid_t file = exists(path("a.h5"))
                           ? H5Fopen(path("a.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                           : H5Fcreate(path("a.h5").c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    if (const std::vector<hsize_t> chunk(shape.size(), 2); compressed) {
      H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data());
      H5Pset_deflate(creation, 1);
    }
    const hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    std::vector<int> values(H5Sget_simple_extent_npoints(space));
    std::ranges::iota(values, 0);
    if (type != H5T_C_S1) H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    for (const hid_t id : {dataset, creation, space, file}) H5Idec_ref(id);
  }

  std::vector<double> stored(const char* name) const {
    const hid_t file = H5Fopen(path("a.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset);
    std::vector<double> values(H5Sget_simple_extent_npoints(space));
    H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    for (const hid_t id : {space, dataset, file}) H5Idec_ref(id);
    return values;
  }

  std::string complaint(const char* name) const {
    return refusal([&] { read_table(path(name)); });
  }
};

TEST_F(Hdf5, ReadsAnyByteOrderCompressionAndNumberOfAxes) {
  add("big", H5T_IEEE_F32BE, {3, 2});
  EXPECT_EQ(rows_of(read_table(path("a.h5")).values), (rows{{0, 1}, {2, 3}, {4, 5}}));
  add("packed", H5T_STD_I8LE, {5, 3}, true);
  file_source source({path("a.h5:/packed"), path("a.h5:packed")}, {.memory = 2, .scratch = path("")});
  std::vector<std::int8_t> seam(6);
  source.read(4, 2, seam.data(), nullptr);
  EXPECT_THAT(seam, ElementsAre(12, 13, 14, 0, 1, 2));
}

TEST_F(Hdf5, ArraysKeepTheirAxes) {
  add("cube", H5T_STD_U16BE, {2, 1, 3});
  const any_array cube = load_array(path("a.h5:/cube"));
  EXPECT_EQ(cube.shape(), (dims{2, 1, 3}));
  EXPECT_EQ(cube.type(), dtype::uint16);
  save_array(path("a.h5:/copy"), cube);
  EXPECT_THAT(stored("copy"), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(complaint("a.h5:/copy"), HasSubstr("3-d array of 2 x 1 x 3"));
}

TEST_F(Hdf5, WritingReplacesOneDatasetAndKeepsTheRest) {
  add("mine", H5T_STD_I32LE, {2});
  const auto text = save("x.csv", "1,2\n100,4\n");
  for (int code = 0; code < 12; ++code) {
    const auto type = static_cast<dtype>(code);
    write_table(path("a.h5:/group/x"), read_table(text, {.type = type}).values);
    EXPECT_THAT(stored("/group/x"), ElementsAre(1, 2, 100, 4)) << to_string(type);
    EXPECT_EQ(read_table(path("a.h5:/group/x")).values.type(), type);
  }
  EXPECT_THAT(refusal([&] { write_table(path("a.h5:/group"), read_table(text).values); }),
              HasSubstr("is a group"));
  EXPECT_THAT(stored("mine"), ElementsAre(0, 1));
  EXPECT_THAT(listing(), ElementsAre("a.h5", "x.csv"));
}

TEST_F(Hdf5, AnExternalLinkIsReadButNotWrittenThrough) {
  add("raw", H5T_STD_I32LE, {2, 2});
  const hid_t master = H5Fcreate(path("master.h5").c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
  H5Lcreate_external("a.h5", "/", master, "entry", H5P_DEFAULT, H5P_DEFAULT);
  H5Lcreate_soft("/entry", master, "alias", H5P_DEFAULT, H5P_DEFAULT);
  H5Fclose(master);
  const auto both = [&] { return content("a.h5") + content("master.h5"); };
  const std::string before = both();

  const table linked = read_table(path("master.h5:/entry/raw"));
  EXPECT_THAT(flat(linked.values), ElementsAre(0, 1, 2, 3));
  EXPECT_TRUE(equivalent(io::files_with_elements(path("master.h5:/alias/raw")).at(0), path("a.h5")));
  for (const std::string name : {"/entry", "/entry/raw", "/entry/new", "/entry/group/new", "/alias/new"})
    EXPECT_THAT(refusal([&] { write_table(path("master.h5:" + name), linked.values); }),
                HasSubstr("is a link into 'a.h5'"))
        << name;
  EXPECT_TRUE(both() == before);
  EXPECT_THAT(listing(), ElementsAre("a.h5", "master.h5"));
}

TEST_F(Hdf5, AFileThatAnotherProgramWritesIsLeftAlone) {
  add("mine", H5T_STD_I32LE, {2});
  const table values = read_table(path("a.h5"));
  const hid_t writing = H5Fopen(path("a.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  EXPECT_THAT(complaint("a.h5"), HasSubstr("another program has this file open for writing"));
  EXPECT_THAT(refusal([&] { write_table(path("a.h5:/new"), values.values); }),
              HasSubstr("another program has this file open for writing"));
  H5Fclose(writing);

  // A program that takes no locks is noticed before the rename.
  io::output_file file(path("a.h5:/new"));

  const float element = 7;
  io::create_hdf5(file, {dtype::float32, {1}}, {}).write(&element, sizeof element);
  save("a.h5", "theirs");
  EXPECT_THAT(refusal([&] { file.commit(); }), HasSubstr("another program has changed this file"));
  EXPECT_EQ(content("a.h5"), "theirs");
}

TEST_F(Hdf5, WhatCannotBeReadIsRefused) {
  add("words", H5T_C_S1, {2});
  add("x", H5T_IEEE_F64LE, {1000, 4});
  EXPECT_THAT(complaint("a.h5"),
              HasSubstr("name a dataset, as in file.h5:/name; the file has '/words', '/x'"));
  EXPECT_THAT(complaint("a.h5:/y"), HasSubstr("a.h5:/y: there is no such dataset"));
  EXPECT_THAT(complaint("a.h5:/words"), HasSubstr("only datasets of integers"));
  {
    file_source source({path("a.h5:/x")});
    resize_file(path("a.h5"), 9000);
    std::vector<double> row(4);
    EXPECT_THAT(refusal([&] { source.read(999, 1, row.data(), nullptr); }), HasSubstr("has changed"));
  }
  EXPECT_THAT(complaint("a.h5:/x"), HasSubstr("truncated file"));
}

}  // namespace
}  // namespace tessera::testing
