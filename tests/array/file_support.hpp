// A fixture for file-backed arrays: a folder, a device, and arrays to compare with.
#pragma once
#include <tessera/array/file_array.hpp>

#include "tests/array/support.hpp"
#include "tests/io/scratch.hpp"

namespace tessera::testing {

class file_array_test : public with_scratch, public ::testing::WithParamInterface<device> {
 protected:
  void SetUp() override {
    with_scratch::SetUp();
    if (GetParam().is_cuda()) {
      TESSERA_NEEDS_GPU();
    }
  }

  static execution within(index_t memory) {
    return {.device = GetParam(), .memory = static_cast<std::size_t>(memory)};
  }
  static int rounds(int on_cpu) { return GetParam().is_cuda() ? on_cpu / 5 : on_cpu; }

  template <class T>
  array<T> random(const dims& shape) {
    return array<T>::from(roll.values<T>(shape).values, shape);
  }

  /// `values` in C order, Fortran order, HDF5 or gzip, by chance.
  template <class T>
  file_array<T> stored(const array<T>& values, index_t memory) {
    const index_t choice = roll.between(0, 3);
    const std::string name = choice == 0 ? "in.npy.gz" : choice == 1 && WITH_HDF5 ? "in.h5:/a/b" : "in.npy";
    save_array(path(name), choice == 2 ? values.transpose() : values);
    if (choice == 2) {
      const std::string reversed = content(name);
      save_array(path(name), values);
      std::string bytes = content(name);
      const index_t size = values.size() * sizeof(T);
      bytes.replace(bytes.size() - size, size, reversed.substr(reversed.size() - size));
      save(name, bytes.replace(bytes.find("False"), 5, "True "));
    }
    return file_array<T>(path(name), within(memory));
  }

  template <class T>
  static void expect_same(const array<T>& streamed, const array<T>& expected) {
    ASSERT_EQ(streamed.shape(), expected.shape());
    EXPECT_TRUE(same_bits(streamed.to_vector(), expected.to_vector()));
  }

  template <class T>
  void expect_same(const file_array<T>& streamed, const array<T>& expected) {
    const index_t choice = roll.between(0, 3);
    const char* name = choice == 0 ? "out.npy.gz" : choice == 1 && WITH_HDF5 ? "out.h5" : "out.npy";
    SCOPED_TRACE(to_string(expected.shape()) + " in " + std::to_string(streamed.how().memory) + " to " +
                 name);
    save_array(path(name), streamed);
    expect_same(load_array(path(name)).as<T>(), expected);
  }

  dice roll{1};
};

}  // namespace tessera::testing
